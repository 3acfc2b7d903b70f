package io.kelpline.engine.schedule;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.Reason;
import io.kelpline.core.KelplineException;
import io.kelpline.engine.commit.GroupCommit;
import io.kelpline.engine.commit.Work;
import io.kelpline.engine.identity.Consequences;
import io.kelpline.engine.identity.Lineage;
import io.kelpline.engine.identity.Load;
import io.kelpline.engine.identity.Outcome;
import io.kelpline.engine.read.BatchReader;
import io.kelpline.engine.read.Progress;
import io.kelpline.engine.read.ReadLimits;
import io.kelpline.engine.read.TaskSlots;
import io.kelpline.engine.read.Written;
import io.kelpline.formats.Phase;
import io.kelpline.tables.TableSink;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads one batch for a lane, and sends each of its files on: to a commit, or back. */
final class BatchJob {
  private final Scheduler.Surroundings around;
  private final BatchReader reader;
  private final GroupCommit commits;
  private final Consumer<List<Release>> release;
  private final BiConsumer<Lanes.Read, Progress> reroute;
  // Batches that are being read, and work that is not yet committed.
  private int unfinished;

  BatchJob(
      Scheduler.Surroundings around,
      BatchReader reader,
      GroupCommit commits,
      Consumer<List<Release>> release,
      BiConsumer<Lanes.Read, Progress> reroute) {
    this.around = around;
    this.reader = reader;
    this.commits = commits;
    this.release = release;
    this.reroute = reroute;
  }

  /**
   * Returns once the batch is read, with its plain appends, which may still wait for their commit.
   *
   * @param inLoneLane whether a crash can be blamed on it
   */
  List<Work> run(
      List<Lanes.Read> batch,
      TaskSlots.Placement placement,
      ReadLimits limits,
      boolean inLoneLane,
      boolean paced)
      throws InterruptedException {
    Map<String, Lanes.Read> byPath = Maps.uniqueIndex(batch, read -> read.claim().path());
    boolean first = batch.stream().anyMatch(read -> read.claim().isOfFirstBatch());
    List<Load> loads = Lists.transform(batch, Lanes.Read::load);
    List<Work> appends = new ArrayList<>();
    List<Runnable> reroutes = new ArrayList<>();
    Suspects.Flight flight =
        around.suspects().takeOff(Lists.transform(loads, Load::file), inLoneLane);
    count(1);
    try {
      if (flight.hasDiedTooOften()) {
        Lanes.Read killer = batch.get(0);
        record(killer, new Outcome.Failed(Progress.Crashed.KILLS));
        flight.land();
        return submit(batch, null, paced).stream().toList();
      }
      reader.read(
          new BatchReader.Batch(
              loads,
              around.committer().table().current().layout(),
              batch.get(0).format(),
              first ? Phase.FIRST_BATCH : Phase.LATER,
              placement,
              limits),
          result -> sendOn(result, byPath, flight, paced, reroutes).ifPresent(appends::add));
      flight.land();
      reroutes.forEach(Runnable::run);
    } finally {
      count(-1);
    }
    return appends;
  }

  private Optional<Work> sendOn(
      BatchReader.Result result,
      Map<String, Lanes.Read> byPath,
      Suspects.Flight flight,
      boolean paced,
      List<Runnable> reroutes) {
    List<Lanes.Read> appending = new ArrayList<>();
    List<Lanes.Read> replacing = new ArrayList<>();
    List<Release> putOff = new ArrayList<>();
    Optional<Reason> refusal = removalRefusal();
    result
        .progress()
        .forEach(
            (path, progress) -> {
              Lanes.Read read = requireNonNull(byPath.get(path));
              Outcome outcome = outcomeOf(read, progress, flight);
              if (outcome instanceof Outcome.Read rows && rows.plan().removesRows()) {
                record(read, refusal.<Outcome>map(Outcome.Failed::new).orElse(outcome));
                (refusal.isPresent() ? appending : replacing).add(read);
              } else if (outcome != null) {
                record(read, outcome);
                appending.add(read);
              } else if (progress instanceof Progress.Unavailable unavailable) {
                putOff.add(Release.unavailable(read.claim(), unavailable.reason()));
              } else if (progress instanceof Progress.Stalled) {
                putOff.add(Release.unavailable(read.claim(), null));
              } else {
                reroutes.add(() -> reroute.accept(read, progress));
              }
            });
    release.accept(putOff);
    if (refusal.isPresent()) {
      around.resources().dataFiles(result.replacing().layout()).discard(result.replacing().files());
    }
    var unused = submit(replacing, result.replacing(), paced);
    return submit(appending, result.appended(), paced);
  }

  /** Null if the file is to be read again. */
  private @Nullable Outcome outcomeOf(Lanes.Read read, Progress progress, Suspects.Flight flight) {
    if (progress instanceof Progress.Crashed crash) {
      return flight.blames(read.load().file(), crash.conclusive())
          ? new Outcome.Failed(crash.reason())
          : null;
    }
    return progress instanceof Progress.Done done ? done.outcome() : null;
  }

  /** A file that grows mid-row in a table that only takes appends fails, and stops no other. */
  private Optional<Reason> removalRefusal() {
    TableSink table = around.committer().table();
    try {
      table.requireRowsRemovable(table.current().layout());
      return Optional.empty();
    } catch (KelplineException e) {
      return Optional.of(
          new Reason(Cause.UNREADABLE, e.getMessage() + " Then run `kelpline retry`."));
    }
  }

  private void record(Lanes.Read read, Outcome outcome) {
    LedgerView ledger = around.committer().ledger();
    Consequences.ofRead(
        read.load(), outcome, path -> Lineage.holdersAt(ledger, path), read.decision().update());
  }

  private Optional<Work> submit(List<Lanes.Read> reads, @Nullable Written written, boolean paced) {
    if (reads.isEmpty()) {
      return Optional.empty();
    }
    var work = new Work(reads.stream().map(Lanes.Read::decision).toList(), written, paced);
    count(1);
    var unused =
        work.committed()
            .thenAccept(
                committed -> {
                  if (committed) {
                    around.suspects().clear(Lists.transform(reads, read -> read.load().file()));
                  }
                  release.accept(
                      reads.stream().map(read -> Release.after(read.claim(), committed)).toList());
                  count(-1);
                });
    commits.submit(work);
    return Optional.of(work);
  }

  private synchronized void count(int change) {
    unfinished += change;
    notifyAll();
  }

  synchronized void awaitAll(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (unfinished > 0 && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }
}
