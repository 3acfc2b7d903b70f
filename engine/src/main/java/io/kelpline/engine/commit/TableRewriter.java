package io.kelpline.engine.commit;

import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.UsageException;
import io.kelpline.engine.keys.KeyedTable;
import io.kelpline.engine.read.RowRetyper;
import io.kelpline.engine.read.RowRetyper.Retyped;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.read.TaskSlots;
import io.kelpline.formats.ColumnRetyper;
import io.kelpline.formats.DecimalMarks;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Changes columns' types by writing every data file again, while files keep arriving. One commit
 * swaps the files and the schema, so a crash leaves the old table or the new.
 */
public final class TableRewriter {
  private static final Logger LOG = LoggerFactory.getLogger(TableRewriter.class);

  // So much may be left to rewrite while other commits wait.
  private static final long LAST_BYTES = 4L << 20;
  private static final int LAST_FILES = 32;

  // After so many rounds that gained nothing on the arriving files, those have to wait.
  private static final int MOST_ROUNDS_BEHIND = 5;

  private final Committer committer;
  private final TableSink table;
  private final TaskResources resources;
  private final RowRetyper retyper;
  private final Outages outages;

  public TableRewriter(
      Committer committer, TaskResources resources, TaskSlots slots, Outages outages) {
    this.committer = committer;
    this.table = committer.table();
    this.resources = resources;
    this.retyper = new RowRetyper(slots, resources);
    this.outages = outages;
  }

  /**
   * Refuses a {@link #retype} that the table's schema or settings rule out.
   *
   * @throws UsageException with the reason and a way out
   */
  public static void check(TableSink sink, TableState state, String ddl) {
    TableLayout layout = state.layout();
    if (target(sink, layout, retyping(ddl)).isPresent()) {
      requireRowsRemovable(sink, layout);
    }
  }

  /**
   * Gives columns the types in {@code ddl}, unless that has been done, and returns when it has.
   *
   * @throws UsageException if it cannot be done. Then the table is as it was
   */
  public void retype(String ddl) throws InterruptedException {
    if (rewrite(retyping(ddl))) {
      LOG.info("Rewrote {} with {}.", table.location(), ddl);
    }
  }

  /** The dotted paths that a {@link #retype} turns into text, which a file may spell otherwise. */
  public static List<String> becomingText(TableLayout layout, String ddl) {
    return becomingText("", layout.schema(), retyping(ddl).apply(layout)).toList();
  }

  private static Stream<String> becomingText(String path, DataType was, DataType is) {
    if (was instanceof StructType before && is instanceof StructType after) {
      return Stream.of(before.fields())
          .filter(field -> after.getFieldIndex(field.name()).isDefined())
          .flatMap(
              field ->
                  becomingText(
                      (path.isEmpty() ? "" : path + ".") + field.name(),
                      field.dataType(),
                      after.apply(field.name()).dataType()));
    }
    return !was.equals(is) && is.existsRecursively(StringType.class::isInstance)
        ? Stream.of(path)
        : Stream.empty();
  }

  private static Function<TableLayout, StructType> retyping(String ddl) {
    return layout -> {
      StructType retyped = ColumnRetyper.retyped(layout.schema(), ddl);
      KeyedTable.requireKeysKept(layout, retyped);
      return retyped;
    };
  }

  /**
   * As {@link #retype}, and says whether there was anything to do.
   *
   * @param wanted asked again if the table gains columns meanwhile
   */
  boolean rewrite(Function<TableLayout, StructType> wanted) throws InterruptedException {
    Lock turn = table.rewriteLock().writeLock();
    turn.lockInterruptibly();
    try (var rewrite = new Rewrite(wanted)) {
      return rewrite.run();
    } catch (CancellationException e) {
      if (Thread.interrupted()) {
        throw new InterruptedException(e.getMessage());
      }
      throw e;
    } finally {
      turn.unlock();
    }
  }

  /** Empty if the table has the wanted schema. */
  private static Optional<TableLayout> target(
      TableSink sink, TableLayout layout, Function<TableLayout, StructType> wanted) {
    StructType schema = wanted.apply(layout);
    return sink.draftLayout(layout, schema).equals(layout)
        ? Optional.empty()
        : Optional.of(sink.rewrittenLayout(layout, schema));
  }

  private static void requireRowsRemovable(TableSink sink, TableLayout layout) {
    try {
      sink.requireRowsRemovable(layout);
    } catch (KelplineException e) {
      throw new UsageException("A change of type rewrites every row. " + e.getMessage());
    }
  }

  /** A version of the table, with those of its files that have yet to be rewritten. */
  private record Backlog(TableState base, TableLayout target, Set<LiveFile> files) {
    long bytes() {
      return files.stream().mapToLong(live -> live.file().size()).sum();
    }

    boolean isSmall() {
      return files.size() <= LAST_FILES && bytes() <= LAST_BYTES;
    }
  }

  /** One rewrite. Closing it deletes the data files that it has not committed. */
  private final class Rewrite implements AutoCloseable {
    private final Function<TableLayout, StructType> wanted;
    private final List<Retyped> done = new ArrayList<>();
    private final Map<TableLayout, Optional<TableLayout>> targets = new HashMap<>();
    private long leastBacklog = Long.MAX_VALUE;
    private int roundsBehind;

    Rewrite(Function<TableLayout, StructType> wanted) {
      this.wanted = wanted;
    }

    boolean run() {
      TableState base = committer.locked(this::refresh);
      for (var next = backlogOf(base);
          next.isPresent();
          next = backlogOf(committer.locked(this::refresh))) {
        Backlog backlog = next.get();
        roundsBehind += backlog.bytes() < leastBacklog ? 0 : 1;
        leastBacklog = Math.min(leastBacklog, backlog.bytes());
        catchUp(backlog);
        if ((backlog.isSmall() || hasFallenBehind()) && committer.locked(this::tryFinish)) {
          return true;
        }
      }
      return false;
    }

    private boolean hasFallenBehind() {
      return roundsBehind >= MOST_ROUNDS_BEHIND;
    }

    private TableState refresh() {
      return outages.get("read the table", table.location(), table::refresh);
    }

    /** Empty if nothing is wanted. Gives up the work that others' commits have outdated. */
    private Optional<Backlog> backlogOf(TableState base) {
      // Made anew, a target would give new mapped fields other names, and fit no finished file.
      return targets
          .computeIfAbsent(base.layout(), layout -> target(table, layout, wanted))
          .map(
              target -> {
                Set<LiveFile> files =
                    outages.get("read the table", table.location(), () -> filesOf(base));
                if (!files.isEmpty()) {
                  requireRowsRemovable(table, base.layout());
                }
                discardIf(
                    part ->
                        !files.containsAll(part.sources()) || !target.takesFilesOf(part.layout()));
                done.forEach(part -> part.sources().forEach(files::remove));
                return new Backlog(base, target, files);
              });
    }

    private static Set<LiveFile> filesOf(TableState base) throws IOException {
      Set<LiveFile> files = new LinkedHashSet<>();
      base.forEachFile(files::add);
      return files;
    }

    private void catchUp(Backlog backlog) {
      done.addAll(outages.get("rewrite the table", table.location(), () -> rewritten(backlog)));
      DecimalMarks marks = DecimalMarks.NONE;
      for (Retyped part : done) {
        refuseFor(part.problem());
        marks = marks.plus(part.marks());
      }
      refuseFor(marks.doubt().orElse(null));
    }

    private void refuseFor(@Nullable String problem) {
      if (problem != null) {
        throw new UsageException(
            "Cannot rewrite %s, which stays as it was: %s".formatted(table.location(), problem));
      }
    }

    private List<Retyped> rewritten(Backlog backlog) throws IOException {
      try {
        return retyper.rewrite(backlog.base, backlog.files, backlog.target);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CancellationException("Stopped while rewriting the table");
      }
    }

    /** Under the commit lock. False if too much has arrived, or another writer came between. */
    private boolean tryFinish() {
      Optional<Backlog> last = backlogOf(refresh()).filter(b -> b.isSmall() || hasFallenBehind());
      if (last.isEmpty()) {
        return false;
      }
      catchUp(last.get());
      List<Retyped> parts = List.copyOf(done);
      List<DataFile> adds = parts.stream().flatMap(part -> part.written().stream()).toList();
      List<LiveFile> removes = parts.stream().flatMap(part -> part.sources().stream()).toList();
      // A commit that throws may have landed, so its files are no longer ours to delete.
      done.clear();
      var change = new TableChange(last.get().base, last.get().target, adds, removes);
      if (committer.commit(change, version -> List.of())) {
        return true;
      }
      done.addAll(parts);
      return false;
    }

    private void discardIf(Predicate<Retyped> isUseless) {
      for (var parts = done.iterator(); parts.hasNext(); ) {
        Retyped part = parts.next();
        if (isUseless.test(part)) {
          parts.remove();
          resources.dataFiles(part.layout()).discard(part.written());
        }
      }
    }

    @Override
    public void close() {
      discardIf(part -> true);
    }
  }
}
