package io.kelpline.engine.commit;

import io.kelpline.checkpoint.Change;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.engine.keys.KeyedTable;
import io.kelpline.engine.merge.DeletedKeys;
import io.kelpline.engine.merge.Merger;
import io.kelpline.engine.read.RowRemover;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.read.TaskSlots;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.RowKeys;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import io.kelpline.tables.parquet.LiveRows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Prepares, outside the lock, the commits that take rows out: replacements and merges. */
final class Rewrites {
  /**
   * What a commit does beside adding its work's data files.
   *
   * @param merged the version whose rows decided it, if it is a merge
   * @param layout that of {@code written}
   * @param spent the work's data files that {@code written} stands in for
   */
  record Rewrite(
      @Nullable TableState merged,
      TableLayout layout,
      List<DataFile> written,
      List<LiveFile> removes,
      List<DataFile> spent,
      List<Change> settings,
      Runnable afterCommit) {
    /** The commit of this with the work's data files. A merge rests on the rows that it saw. */
    TableChange with(List<DataFile> ofWork, TableState current, TableLayout fitting) {
      Set<DataFile> replaced = Set.copyOf(spent);
      List<DataFile> adds = new ArrayList<>(written);
      ofWork.stream().filter(file -> !replaced.contains(file)).forEach(adds::add);
      return merged == null
          ? new TableChange(current, fitting, adds, removes)
          : new TableChange(merged, fitting.awaitingFirstMerge(false), adds, removes);
    }
  }

  private final Committer committer;
  private final TableSink table;
  private final TaskResources resources;
  private final RowRemover remover;
  private final Merger merger;

  Rewrites(Committer committer, TaskResources resources, TaskSlots slots) {
    this.committer = committer;
    this.resources = resources;
    table = committer.table();
    remover = new RowRemover(slots, resources);
    merger = new Merger(table, resources, slots);
  }

  boolean areNeededFor(Work work) {
    return work.removed().findAny().isPresent()
        || (!work.files().isEmpty() && table.current().layout().keys().isPresent());
  }

  /** For one thread. The layout takes the files of the table and of the work. */
  Rewrite prepare(List<Work> group, TableState base, TableLayout layout) throws IOException {
    table.requireRowsRemovable(base.layout());
    Set<RowSet> unwanted = group.stream().flatMap(Work::removed).collect(Collectors.toSet());
    List<DataFile> incoming = group.stream().flatMap(work -> work.files().stream()).toList();
    try {
      Optional<RowKeys> keys = layout.keys();
      if (keys.isPresent() && !incoming.isEmpty()) {
        return merge(base, layout, keys.get(), incoming, unwanted);
      }
      TableChange change = remover.carryOut(table.planRemoval(base, unwanted), base);
      return new Rewrite(
          null, change.layout(), change.adds(), change.removes(), List.of(), List.of(), () -> {});
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Stopped while rewriting data files");
    }
  }

  private Rewrite merge(
      TableState base,
      TableLayout layout,
      RowKeys keys,
      List<DataFile> incoming,
      Set<RowSet> unwanted)
      throws IOException, InterruptedException {
    KeyedTable.requireKeyColumns(table.location(), base.layout());
    // A file that grew from the middle of a row: half of that row may be in the table.
    Map<LiveFile, LiveRows> leaving = new LinkedHashMap<>();
    if (!unwanted.isEmpty()) {
      for (var planned : table.planRemoval(base, unwanted).entrySet()) {
        planned
            .getValue()
            .rest(resources.dataFiles(layout))
            .ifPresent(rest -> leaving.put(planned.getKey(), rest));
      }
    }
    var before = DeletedKeys.of(committer.ledger().setting(Settings.DELETED_KEYS), keys);
    Merger.Merge merge = merger.merge(base, layout, incoming, leaving, before);
    DeletedKeys after = merge.deleted();
    boolean isSame = after.equals(before);
    return new Rewrite(
        base,
        layout,
        merge.written(),
        merge.removes(),
        merge.spent(),
        isSame ? List.of() : List.of(new Change.Setting(Settings.DELETED_KEYS, after.json())),
        isSame ? () -> {} : () -> merger.tidyUp(after, base.lastRecord().epoch()));
  }
}
