package io.kelpline.engine.read;

import static java.util.function.Predicate.not;

import com.google.common.base.Suppliers;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimap;
import com.google.common.collect.Streams;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.core.Outages;
import io.kelpline.engine.identity.Comparison;
import io.kelpline.engine.identity.Load;
import io.kelpline.engine.identity.Overlap;
import io.kelpline.formats.Phase;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Compares deliveries that come again with earlier ones. The new rows are in data files by then, so
 * that both sides have been through the same readers and types.
 */
public final class DeliveryComparer {
  // Sending less than this to an executor costs more than reading it here.
  private static final long DRIVER_BYTES = 8L << 20;

  /**
   * A file or a job's parts, with what came before.
   *
   * @param loaded the rows of the last delivery that was loaded there
   * @param held the parts of each held one, newest first
   */
  public record Delivery(List<Load> parts, List<RowSet> loaded, List<List<Load>> held) {}

  /**
   * What the deliveries are.
   *
   * @param comparisons for each delivery, in order
   * @param shared for each data file, the rows that the table has
   */
  public record Findings(List<Comparison> comparisons, List<BitSet> shared) {}

  private final TableSink table;
  private final TaskSlots slots;
  private final TaskResources resources;
  private final BatchReader reader;
  private final Outages outages;
  private final Outages.Call<Map<String, Instant>> editedAt;

  /** {@code editedAt} reads when an operator last changed each column. */
  public DeliveryComparer(
      TableSink table,
      TaskSlots slots,
      TaskResources resources,
      BatchReader reader,
      Outages outages,
      Outages.Call<Map<String, Instant>> editedAt) {
    this.table = table;
    this.slots = slots;
    this.resources = resources;
    this.reader = reader;
    this.outages = outages;
    this.editedAt = editedAt;
  }

  /**
   * Compares deliveries whose rows are among those written.
   *
   * @param batch how they were read
   * @return empty if a column has changed its type since, so that they must be read again
   * @throws TaskCrashedException for which any of them may be to blame
   */
  public Optional<Findings> compare(
      BatchReader.Batch batch, Written written, List<Delivery> deliveries)
      throws InterruptedException {
    if (!written.layout().keepsRows()) {
      return Optional.of(
          new Findings(
              deliveries.stream()
                  .map(
                      each ->
                          Comparison.withoutRows(!each.loaded.isEmpty() || !each.held.isEmpty()))
                  .toList(),
              Collections.nCopies(written.files().size(), new BitSet())));
    }
    while (true) {
      TableState state = table.current();
      try {
        return compareRows(batch, written, deliveries);
      } catch (VanishedFileException e) {
        e.awaitVersionAfter(state, table, outages);
      }
    }
  }

  private Optional<Findings> compareRows(
      BatchReader.Batch batch, Written written, List<Delivery> deliveries)
      throws InterruptedException {
    var fresh = CompareTask.Side.of(written, numbered(deliveries, each -> rowSets(each.parts)));
    Map<RowSet, Integer> loaded = numbered(deliveries, Delivery::loaded);
    CompareTask.Side inTable =
        outages.get(
            "read the table",
            table.location(),
            () -> VanishedFileException.endingIt(() -> inTable(loaded)));
    TableLayout readUnder = written.base();
    if (!inTable.layout().equals(readUnder) && !inTable.layout().takesFilesOf(readUnder)) {
      return Optional.empty();
    }
    CompareTask.Result first = run(batch, deliveries.size(), fresh, inTable, Set.of());
    List<Comparison> comparisons =
        new ArrayList<>(Lists.transform(first.overlaps(), Comparison::of));
    for (int age = 0; ; age++) {
      List<List<Load>> held = heldAt(age, deliveries, comparisons);
      if (held.stream().allMatch(List::isEmpty)) {
        break;
      }
      List<Overlap> overlaps = compareWithHeld(batch, written, fresh, held);
      for (int i = 0; i < deliveries.size(); i++) {
        if (!overlaps.get(i).isApart()) {
          comparisons.set(i, comparisons.get(i).withHeld(overlaps.get(i), age));
        }
      }
    }
    for (var doubt : doubts(first, comparisons, partlyVarying(batch, written)).asMap().entrySet()) {
      Collection<Integer> some = doubt.getValue();
      List<Overlap> overlaps =
          run(batch, deliveries.size(), fresh.only(some), inTable.only(some), doubt.getKey())
              .overlaps();
      some.stream()
          .filter(i -> overlaps.get(i).isMoreThanChance())
          .forEach(
              i ->
                  comparisons.set(
                      i, Comparison.without(List.copyOf(doubt.getKey()), overlaps.get(i))));
    }
    return Optional.of(new Findings(comparisons, first.shared()));
  }

  private Set<String> partlyVarying(BatchReader.Batch batch, Written written) {
    Set<String> ofFormat = CompareTask.ofMetadata(batch.format());
    return resources
        .transform()
        .map(query -> query.under(written.layout()).partlyVarying(ofFormat))
        .orElse(Set.of());
  }

  /** The deliveries that would be added, by the columns without which they are compared again. */
  private Multimap<SortedSet<String>, Integer> doubts(
      CompareTask.Result first, List<Comparison> comparisons, Set<String> partlyVarying) {
    Supplier<Map<String, Instant>> edits =
        Suppliers.memoize(() -> outages.get("read the checkpoint", editedAt));
    Multimap<SortedSet<String>, Integer> doubts = LinkedHashMultimap.create();
    for (int i = 0; i < comparisons.size(); i++) {
      Comparison soFar = comparisons.get(i);
      if (soFar.result() == Comparison.Result.ADDED && soFar.loaded().earlierRows() > 0) {
        var doubtful = new DoubtfulColumns(first.fresh().get(i), first.earlier().get(i));
        for (SortedSet<String> columns :
            doubtful.toLeaveOut(edits.get(), partlyVarying, resources.transform().isPresent())) {
          doubts.put(columns, i);
        }
      }
    }
    return doubts;
  }

  /** For each delivery that would still be added, the parts of one held delivery. */
  private static List<List<Load>> heldAt(
      int age, List<Delivery> deliveries, List<Comparison> comparisons) {
    return Streams.zip(
            deliveries.stream(),
            comparisons.stream(),
            (delivery, soFar) ->
                soFar.result() == Comparison.Result.ADDED && age < delivery.held.size()
                    ? delivery.held.get(age)
                    : List.<Load>of())
        .toList();
  }

  private CompareTask.Side inTable(Map<RowSet, Integer> loaded) throws IOException {
    TableState state = table.current();
    List<CompareTask.Source> sources =
        loaded.isEmpty()
            ? List.of()
            : table.planRemoval(state, loaded.keySet()).values().stream()
                .map(some -> new CompareTask.Source(some.file(), some.deletedRows()))
                .toList();
    return new CompareTask.Side(state.layout(), sources, loaded);
  }

  /** Held bytes are parsed each time, as the table's types may have changed since they came. */
  private List<Overlap> compareWithHeld(
      BatchReader.Batch batch, Written written, CompareTask.Side fresh, List<List<Load>> held)
      throws InterruptedException {
    var reading =
        new BatchReader.Batch(
            held.stream().flatMap(List::stream).toList(),
            written.layout(),
            batch.format(),
            Phase.LATER,
            batch.placement(),
            ReadLimits.unhurried(batch.limits().spin()),
            Screen.NONE);
    Written rows =
        outages
            .get("read held files in the table", table.location(), () -> reader.readWhole(reading))
            .appended();
    try {
      var side = CompareTask.Side.of(rows, numbered(held, DeliveryComparer::rowSets));
      return run(batch, held.size(), fresh, side, partlyVarying(batch, written)).overlaps();
    } finally {
      discard(rows);
    }
  }

  private CompareTask.Result run(
      BatchReader.Batch batch,
      int deliveries,
      CompareTask.Side fresh,
      CompareTask.Side earlier,
      Set<String> leftOut)
      throws InterruptedException {
    return runOne(
        new CompareTask(resources, batch.format(), deliveries, fresh, earlier, leftOut),
        batch,
        fresh.bytes() + earlier.bytes());
  }

  /** The written rows without those of some files, and without the shared rows of others. */
  public Written sift(
      BatchReader.Batch batch,
      Written written,
      Findings findings,
      List<Load> dropped,
      List<Load> trimmed)
      throws InterruptedException {
    if (dropped.isEmpty() && trimmed.isEmpty()) {
      return written;
    }
    var task =
        new SiftTask(
            resources,
            written.layout(),
            written.files(),
            findings.shared,
            Set.copyOf(rowSets(dropped)),
            Set.copyOf(rowSets(trimmed)));
    List<DataFile> kept =
        runOne(task, batch, written.files().stream().mapToLong(DataFile::size).sum()).files();
    discard(
        written.with(written.files().stream().filter(not(Set.copyOf(kept)::contains)).toList()));
    return written.with(kept);
  }

  public void discard(Written written) {
    resources.dataFiles(written.layout()).discard(written.files());
  }

  private <R extends Task.Result> R runOne(Task<R> task, BatchReader.Batch batch, long bytes)
      throws InterruptedException {
    TaskSlots.Placement placement =
        batch.placement() == TaskSlots.Placement.EXECUTORS || bytes > DRIVER_BYTES
            ? batch.placement()
            : TaskSlots.Placement.DRIVER;
    return slots
        .run(
            "compare rows in the table",
            List.of(new Guarded<>(task)),
            placement,
            (Guarded<R> crashed, TaskCrashedException crash) -> {
              throw crash;
            })
        .get(0);
  }

  /** What goes wrong in it fails its files, and not the pipeline. */
  private record Guarded<R extends Task.Result>(Task<R> task) implements Task<R> {
    @Override
    public R run() throws IOException {
      return ReadTask.crashingAsATask(() -> VanishedFileException.endingIt(task::run));
    }
  }

  private static List<RowSet> rowSets(List<Load> parts) {
    return Lists.transform(parts, part -> new RowSet(part.file().path(), part.file().version()));
  }

  private static <T> Map<RowSet, Integer> numbered(List<T> all, Function<T, List<RowSet>> rows) {
    Map<RowSet, Integer> numbers = new HashMap<>();
    for (int i = 0; i < all.size(); i++) {
      for (RowSet set : rows.apply(all.get(i))) {
        numbers.put(set, i);
      }
    }
    return numbers;
  }
}
