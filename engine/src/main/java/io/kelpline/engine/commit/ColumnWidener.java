package io.kelpline.engine.commit;

import static java.util.Objects.requireNonNull;

import io.kelpline.core.Outages;
import io.kelpline.core.UsageException;
import io.kelpline.engine.read.SchemaDrafts;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import io.kelpline.tables.Widening;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives the table the wider types that some work needs, in a commit of their own. */
final class ColumnWidener {
  private static final Logger LOG = LoggerFactory.getLogger(ColumnWidener.class);

  private final Committer committer;
  private final TableSink table;
  private final SchemaDrafts drafts;
  private final TableRewriter rewriter;
  private final Outages outages;

  ColumnWidener(Committer committer, SchemaDrafts drafts, TableRewriter rewriter, Outages outages) {
    this.committer = committer;
    this.table = committer.table();
    this.drafts = drafts;
    this.rewriter = rewriter;
    this.outages = outages;
  }

  /**
   * A table that cannot widen has those types fixed instead. The work is then stale, and its files
   * are read again with the values rescued.
   */
  void widenFor(List<Work> group) throws InterruptedException {
    TableState base = table.current();
    WiderTypes wanted = neededBy(group, base.layout());
    if (wanted.isEmpty()) {
      return;
    }
    Set<Widening> ways = waysToWiden(base, wanted);
    if (ways.contains(Widening.REWRITE) && tryRewrite(group, wanted)) {
      return;
    }
    if (ways.contains(Widening.IN_PLACE)) {
      LOG.info("Widening {} in {}.", wanted.describe(), table.location());
      commit(base.layout(), base.layout().widenedTo(wanted.granted()));
    } else {
      WiderTypes stuck =
          ways.isEmpty() ? wanted.only(column -> cannotWiden(base, wanted, column)) : wanted;
      LOG.warn(
          "Cannot widen {} in {}, so values that do not fit are rescued from now on. `kelpline retype` changes the type and takes them in.",
          stuck.describe(),
          table.location());
      commit(base.layout(), table.draftLayout(base.layout(), stuck.refused()));
    }
  }

  /** Those that can are widened when their files have been read again. */
  private boolean cannotWiden(TableState base, WiderTypes wanted, String column) {
    return waysToWiden(base, wanted.only(column::equals)).isEmpty();
  }

  private Set<Widening> waysToWiden(TableState base, WiderTypes wanted) {
    return outages.get(
        "read the table", table.location(), () -> table.waysToWiden(base, wanted.granted()));
  }

  private boolean tryRewrite(List<Work> group, WiderTypes wanted) throws InterruptedException {
    try {
      if (rewriter.rewrite(layout -> neededBy(group, layout).granted())) {
        LOG.info("Rewrote {} to widen {}.", table.location(), wanted.describe());
      }
      return true;
    } catch (UsageException e) {
      LOG.warn("Cannot widen {} by a rewrite. {}", wanted.describe(), e.getMessage());
      return false;
    }
  }

  private WiderTypes neededBy(List<Work> group, TableLayout current) {
    TableLayout layout = current;
    for (Work work : group) {
      if (!work.files().isEmpty()) {
        layout = drafts.fit(layout, requireNonNull(work.written())).orElse(layout);
      }
    }
    return new WiderTypes(current.schema(), layout.schema());
  }

  /**
   * Commits past any rows that have arrived. If the layout has changed, the work still does not
   * fit, and so comes back here.
   */
  private void commit(TableLayout from, TableLayout to) {
    var unused =
        committer.locked(
            () -> {
              for (var now = table.current(); now.layout().equals(from); now = table.current()) {
                var change = new TableChange(now, to, List.of(), List.of());
                if (committer.commit(change, version -> List.of())) {
                  return true;
                }
              }
              return false;
            });
  }
}
