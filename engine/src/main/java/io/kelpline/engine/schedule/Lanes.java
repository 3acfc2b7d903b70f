package io.kelpline.engine.schedule;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.Outages;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.options.Options;
import io.kelpline.engine.commit.Decision;
import io.kelpline.engine.commit.GroupCommit;
import io.kelpline.engine.commit.Work;
import io.kelpline.engine.identity.Deliveries;
import io.kelpline.engine.identity.Load;
import io.kelpline.engine.identity.Outcome;
import io.kelpline.engine.identity.Plan;
import io.kelpline.engine.read.ReadCost;
import io.kelpline.engine.read.ReadLimits;
import io.kelpline.engine.read.TaskSlots;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.formats.Format;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which lane each read takes, so that none waits behind one of another kind. */
final class Lanes {
  // What the small lane holds at most. A file needs room for four like it, so tiny ones always fit.
  private static final long SMALL_LANE_COST = 16L << 20;
  private static final long BULK_COST_PER_SLOT = 32L << 20;
  private static final Share SMALL_SHARE = new Share(Duration.ofSeconds(1), 200);
  private static final Share BULK_SHARE = new Share(Duration.ofSeconds(3), 2_000);
  private static final Duration OVERDUE = Duration.ofMillis(250);
  private static final Duration NONE = ReadLimits.NONE;
  // Multiples of storePatience, by how often a file has been put off. Then the store's timeout
  // counts.
  private static final List<Integer> SMALL_PATIENCE = List.of(1, 5);
  private static final List<Integer> LARGE_PATIENCE = List.of(5, 5);

  /** What one small file may take of its batch. See {@link ReadLimits}. */
  private record Share(Duration slice, int partitions) {}

  /**
   * An admitted version that is to be read.
   *
   * @param earlier what its rows have to be compared with
   * @param copyOf a file that it was found to be a copy of, while a mover is waited for
   */
  record Read(
      Claim claim,
      Decision decision,
      Load load,
      Format format,
      Instant decidedAt,
      @Nullable Deliveries earlier,
      @Nullable String copyOf) {
    Read under(Plan plan) {
      return new Read(claim, decision, load.withPlan(plan), format, decidedAt, null, copyOf);
    }

    Read asCopyOf(String original) {
      return new Read(claim, decision, load, format, decidedAt, earlier, original);
    }

    Read comparedWith(Deliveries deliveries) {
      boolean any = deliveries.lastLoaded().isPresent() || !deliveries.held().isEmpty();
      return new Read(claim, decision, load, format, decidedAt, any ? deliveries : null, copyOf);
    }

    Read after(Outcome outcome, LedgerView ledger) {
      return new Read(
          claim, decision.after(load, outcome, ledger), load, format, decidedAt, earlier, copyOf);
    }

    /** Whether it may change the records of a path that it has not reserved. */
    boolean reachesOut() {
      return load.terms().replaceable().stream()
          .anyMatch(rows -> !rows.holder().path().equals(claim.path()));
    }

    boolean isNews() {
      return load.notice().foundBy() == Notice.FoundBy.EVENT;
    }
  }

  private final Scheduler.Surroundings around;
  private final Suspects suspects;
  private final BatchJob job;
  private final GroupCommit commits;
  private final Triage triage;
  private final Consumer<List<Release>> release;
  private final int mostFiles;
  private final long mostBytes;
  private final Duration spin;
  private final Duration storePatience;
  private volatile boolean isWarm;

  /** New small files, on the driver's own threads. */
  private final Lane small;

  /** Small files in numbers: a burst, or a scan's. */
  private final Lane bulk;

  /** Large files, and small ones that proved slow: one to a batch, but for a new table's first. */
  private final Lane large;

  /** Suspects, one batch at a time. */
  private final Lane lone;

  /** Files whose digest is known, and that may repeat a delivery. It reads none. */
  private final Lane undecided;

  // Files whose rows are compared with the table's, which may take far longer than reading them.
  private final Lane smallCompared;
  private final Lane largeCompared;

  // Files that the store has kept waiting, which must not take up the other lanes again.
  private final Lane smallAgain;
  private final Lane largeAgain;

  Lanes(
      Scheduler.Surroundings around, Tools tools, Triage triage, Consumer<List<Release>> release) {
    this.around = around;
    commits = tools.commits();
    this.triage = triage;
    this.release = release;
    suspects = around.suspects();
    Options options = around.resources().spec().options();
    mostFiles = options.get(IngestOptions.MAX_FILES_PER_TRIGGER);
    mostBytes = options.get(IngestOptions.MAX_BYTES_PER_TRIGGER);
    spin = options.get(IngestOptions.SPIN_LIMIT);
    storePatience = options.get(IngestOptions.STORE_PATIENCE);
    job = new BatchJob(around, tools, triage, release, this::reroute);
    Duration interval = around.interval();
    ToLongFunction<Read> newsFirst = read -> read.isNews() ? 0 : 1;
    Lane.Joins never = (batch, cost, next) -> false;
    small =
        lane(
            new Lane.Rules("small", () -> 2, OVERDUE, interval, newsFirst, this::fitsCommit),
            batch -> readSmall(batch, TaskSlots.Placement.DRIVER, SMALL_SHARE));
    bulk =
        lane(
            new Lane.Rules("bulk", () -> 2, NONE, interval, newsFirst, this::fitsBulk),
            batch -> readSmall(batch, TaskSlots.Placement.ANYWHERE, BULK_SHARE));
    large =
        lane(
            new Lane.Rules(
                "large",
                () -> 2 * around.slots().count(),
                NONE,
                Duration.ZERO,
                newsFirst,
                this::fitsFirstBatch),
            batch -> readLarge(batch, /* alone= */ false));
    lone =
        lane(
            new Lane.Rules("lone", () -> 1, NONE, Duration.ZERO, this::cost, this::fitsSuspects),
            batch -> readLarge(batch, /* alone= */ true));
    undecided =
        lane(
            new Lane.Rules(
                "undecided", () -> 2, OVERDUE, Duration.ZERO, newsFirst, this::fitsRound),
            this::decide);
    smallCompared =
        lane(
            new Lane.Rules(
                "small-compared", () -> 2, OVERDUE, Duration.ZERO, newsFirst, this::fitsBulk),
            batch -> readSmall(batch, TaskSlots.Placement.ANYWHERE, BULK_SHARE));
    largeCompared =
        lane(
            new Lane.Rules(
                "large-compared",
                () -> around.slots().count(),
                NONE,
                Duration.ZERO,
                this::comparingCost,
                never),
            batch -> readLarge(batch, /* alone= */ false));
    ToLongFunction<Read> leastPutOff = read -> read.claim().timesPutOff();
    smallAgain =
        lane(
            new Lane.Rules(
                "small-again", () -> 2, OVERDUE, Duration.ZERO, leastPutOff, this::fitsBulk),
            batch -> readSmall(batch, TaskSlots.Placement.DRIVER, BULK_SHARE));
    largeAgain =
        lane(
            new Lane.Rules("large-again", () -> 1, NONE, Duration.ZERO, leastPutOff, never),
            batch -> readLarge(batch, /* alone= */ false));
  }

  private Lane lane(Lane.Rules rules, Lane.Job run) {
    return new Lane(
        rules, this::cost, run, around.committer().table()::awaitRoom, around.workers());
  }

  private List<Lane> all() {
    return List.of(
        small, bulk, large, lone, undecided, smallCompared, largeCompared, smallAgain, largeAgain);
  }

  void add(List<Read> reads) {
    ListMultimap<Lane, Read> routed = ArrayListMultimap.create();
    long smallCost = small.queuedCost();

    for (Read read : reads) {
      Lane lane = laneOf(read);
      // A new table's first files agree on its columns' types, as far as they are read together.
      if (lane.equals(bulk)
          && read.isNews()
          && (reads.size() == 1 || !read.claim().isOfFirstBatch())
          && smallCost + 4 * cost(read) <= SMALL_LANE_COST) {
        smallCost += cost(read);
        lane = small;
      }
      routed.put(lane, read);
    }
    Multimaps.asMap(routed).forEach(Lane::add);
    if (routed.get(bulk).size() >= Math.min(mostFiles, Scheduler.MOST_IN_A_ROUND)) {
      bulk.hurry();
    }
  }

  private Lane laneOf(Read read) {
    Plan plan = read.load().plan();
    if (plan != null && plan.kind() == Plan.Kind.UNDECIDED) {
      return undecided;
    }
    if (suspects.mostAtOnce(read.load().file()).isPresent()) {
      return lone;
    }
    if (read.earlier() != null) {
      return ReadCost.isSmall(comparingCost(read)) ? smallCompared : largeCompared;
    }
    int putOff = read.claim().timesPutOff();
    if (ReadCost.isSmall(read.load())) {
      return putOff > 0 ? smallAgain : bulk;
    }
    // One slow answer of the store puts off every large file in flight.
    return putOff > 1 ? largeAgain : large;
  }

  /** For reads that their batch did not finish. */
  private void reroute(List<Read> reads, List<Read> slow) {
    large.add(slow);
    Multimaps.asMap(Multimaps.index(reads, this::laneOf)).forEach(Lane::add);
    bulk.hurry();
  }

  private void decide(List<Read> batch) {
    List<Read> toRead = new ArrayList<>();
    SentAgain.Candidates candidates = triage.prepare(batch);
    for (Read read : batch) {
      try {
        Triage.Step step = triage.decide(read, candidates);
        if (step instanceof Triage.Wait wait) {
          around.workers().after(wait.time(), () -> undecided.add(List.of(wait.read())));
        } else if (step instanceof Triage.Go go && go.read().load().needsBytes()) {
          toRead.add(go.read());
        } else {
          job.commitUnread(((Triage.Go) step).read());
        }
      } catch (IOException e) {
        release.accept(List.of(Release.unavailable(read.claim(), Outages.describe(e))));
      }
    }
    reroute(toRead, List.of());
  }

  private long comparingCost(Read read) {
    long earlier = requireNonNull(read.earlier()).lastLoaded().map(FileRecord::size).orElse(0L);
    return Math.max(earlier, read.load().file().size());
  }

  private boolean fitsRound(List<Read> batch, long cost, Read next) {
    return batch.size() < Scheduler.MOST_IN_A_ROUND;
  }

  private long cost(Read read) {
    return ReadCost.of(read.load(), around.resources().spec().source());
  }

  private boolean fitsCommit(List<Read> batch, long cost, Read next) {
    long opening = batch.size() * (cost(next) - next.load().newBytes());
    return batch.size() < mostFiles
        && !(next.reachesOut() && batch.stream().anyMatch(Read::reachesOut))
        && cost - opening + next.load().newBytes() <= mostBytes;
  }

  private boolean fitsBulk(List<Read> batch, long cost, Read next) {
    return fitsCommit(batch, cost, next)
        && (next.claim().isOfFirstBatch()
            || (batch.size() < GroupCommit.FILES_THAT_COMMIT_QUICKLY
                && cost < BULK_COST_PER_SLOT * around.slots().lastCount()));
  }

  private boolean fitsFirstBatch(List<Read> batch, long cost, Read next) {
    return batch.get(0).claim().isOfFirstBatch()
        && next.claim().isOfFirstBatch()
        && fitsCommit(batch, cost, next);
  }

  private boolean fitsSuspects(List<Read> batch, long cost, Read next) {
    return fitsCommit(batch, cost, next)
        && ReadCost.isSmall(next.load())
        && Stream.of(batch.get(0), next)
            .allMatch(read -> batch.size() < suspects.mostAtOnce(read.load().file()).orElse(1));
  }

  /** Waiting for the commit lets the next batch gather meanwhile. */
  private void readSmall(List<Read> batch, TaskSlots.Placement placement, Share usual)
      throws InterruptedException {
    // A JVM's first files also pay for loading the readers.
    boolean first = !isWarm || batch.get(0).claim().isOfFirstBatch();
    Share share = first ? BULK_SHARE : usual;
    var limits =
        new ReadLimits(share.slice, share.partitions, patience(SMALL_PATIENCE, batch), spin);
    for (Work work :
        job.run(
            batch,
            new BatchJob.Manner(placement, limits, /* alone= */ false, /* paced= */ false))) {
      commits.awaitTurn(work);
      isWarm = true;
    }
  }

  private void readLarge(List<Read> batch, boolean alone) throws InterruptedException {
    commits.awaitRoom();
    var limits = new ReadLimits(NONE, Integer.MAX_VALUE, patience(LARGE_PATIENCE, batch), spin);
    var unused =
        job.run(
            batch,
            new BatchJob.Manner(TaskSlots.Placement.EXECUTORS, limits, alone, /* paced= */ true));
  }

  private Duration patience(List<Integer> steps, List<Read> batch) {
    int times = batch.get(0).claim().timesPutOff();
    return times < steps.size() ? storePatience.multipliedBy(steps.get(times)) : NONE;
  }

  /** Starts no more batches, and waits for the commits of those that have started. */
  void finish(Duration patience) throws InterruptedException {
    all().forEach(Lane::stopStarting);
    job.awaitAll(patience);
  }
}
