package io.kelpline.engine.schedule;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.engine.identity.Comparison;
import io.kelpline.engine.identity.Deliveries;
import io.kelpline.engine.identity.Load;
import io.kelpline.engine.identity.Order;
import io.kelpline.engine.identity.Outcome;
import io.kelpline.engine.identity.Overlap;
import io.kelpline.engine.identity.Plan;
import io.kelpline.engine.identity.RecordRules;
import io.kelpline.engine.identity.Terms;
import io.kelpline.engine.read.BatchReader;
import io.kelpline.engine.read.DeliveryComparer;
import io.kelpline.engine.read.Progress;
import io.kelpline.engine.read.TaskCrashedException;
import io.kelpline.engine.read.Written;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.PipelineSpec;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Turns what a batch has read into what may land, for those of its files that come again. */
final class Redeliveries {
  private final DeliveryComparer comparer;
  private final String store;

  Redeliveries(DeliveryComparer comparer, PipelineSpec spec) {
    this.comparer = comparer;
    store = spec.source().store();
  }

  /** Held versions, to be parsed for a comparison. */
  static List<Load> heldLoads(List<FileRecord> held, String store) {
    return held.stream()
        .map(
            record ->
                Load.ofHeld(
                    RecordRules.noticeOf(record, store, Instant.now()),
                    null,
                    Terms.ofHeld(
                        Order.ANNOUNCED, IngestOptions.OnChange.APPEND, List.of(), record)))
        .toList();
  }

  BatchReader.Result compare(
      BatchReader.Batch batch, BatchReader.Result result, Map<String, Lanes.Read> byPath)
      throws InterruptedException {
    List<Lanes.Read> reads =
        result.progress().keySet().stream()
            .map(path -> requireNonNull(byPath.get(path)))
            .filter(read -> read.earlier() != null)
            .filter(read -> Progress.hasRows(result.progress().get(read.claim().path())))
            .toList();
    if (reads.isEmpty()) {
      return result;
    }
    Map<String, Progress> progress = new LinkedHashMap<>(result.progress());
    Written written = result.appended();
    try {
      Optional<DeliveryComparer.Findings> findings =
          comparer.compare(batch, written, reads.stream().map(this::delivery).toList());
      Optional<Written> landing =
          findings.isEmpty()
              ? Optional.empty()
              : apply(findings.get(), batch, written, reads, progress);
      if (landing.isPresent()) {
        return new BatchReader.Result(progress, landing.get(), result.replacing());
      }
    } catch (TaskCrashedException e) {
      reads.forEach(read -> progress.put(read.claim().path(), e.crash()));
    }
    comparer.discard(written);
    comparer.discard(result.replacing());
    progress.replaceAll((path, each) -> Progress.hasRows(each) ? new Progress.NotTried() : each);
    return new BatchReader.Result(progress, written.with(List.of()), written.with(List.of()));
  }

  /** Notes what becomes of each file, and gives the rows that land; none if all are read again. */
  private Optional<Written> apply(
      DeliveryComparer.Findings findings,
      BatchReader.Batch batch,
      Written written,
      List<Lanes.Read> reads,
      Map<String, Progress> progress)
      throws InterruptedException {
    List<Load> held = new ArrayList<>();
    List<Load> extending = new ArrayList<>();
    for (int i = 0; i < reads.size(); i++) {
      Lanes.Read read = reads.get(i);
      Comparison comparison = findings.comparisons().get(i);
      progress.compute(
          read.claim().path(), (path, was) -> after(read, requireNonNull(was), comparison));
      if (comparison.result() != Comparison.Result.ADDED) {
        (comparison.result() == Comparison.Result.HELD ? held : extending).add(read.load());
      }
    }
    // A held file adds no column, so the others are read again without it.
    return held.isEmpty() || written.layout().equals(written.base())
        ? Optional.of(comparer.sift(batch, written, findings, held, extending))
        : Optional.empty();
  }

  private DeliveryComparer.Delivery delivery(Lanes.Read read) {
    Deliveries earlier = requireNonNull(read.earlier());
    return new DeliveryComparer.Delivery(
        List.of(read.load()),
        earlier.lastLoaded().map(RecordRules::rowSets).orElse(List.of()),
        Lists.transform(earlier.heldBeside(read.load()), held -> heldLoads(held, store)));
  }

  private static Progress after(Lanes.Read read, Progress progress, Comparison comparison) {
    Outcome.Read all = (Outcome.Read) ((Progress.Done) progress).outcome();
    Deliveries earlier = requireNonNull(read.earlier());
    Optional<FileRecord> last = earlier.lastLoaded();
    Overlap overlap = comparison.loaded();
    return switch (comparison.result()) {
      case ADDED -> progress;
      case EXTENDS ->
          new Progress.Done(
              all.as(
                  all.plan().as(Plan.Kind.EXTENDS, last.orElseThrow()),
                  all.rows() - overlap.shared(),
                  all.rescuedRows() - overlap.sharedRescued()));
      case HELD ->
          new Progress.Replanned(
              all.plan()
                  .held(
                      read.load(),
                      comparison.reasonForFile(),
                      null,
                      comparison.succession(
                          last.map(RecordRules::rowSets).orElse(List.of()),
                          earlier.heldBeside(read.load()))));
    };
  }
}
