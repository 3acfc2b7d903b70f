package io.kelpline.engine.schedule;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.options.Options;
import io.kelpline.engine.commit.Decision;
import io.kelpline.engine.commit.GroupCommit;
import io.kelpline.engine.commit.Work;
import io.kelpline.engine.identity.Load;
import io.kelpline.engine.read.BatchReader;
import io.kelpline.engine.read.Progress;
import io.kelpline.engine.read.ReadCost;
import io.kelpline.engine.read.ReadLimits;
import io.kelpline.engine.read.TaskSlots;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.formats.Format;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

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

  /** An admitted version that is to be read. */
  record Read(Claim claim, Decision decision, Load load, Format format) {
    boolean isNews() {
      return load.notice().foundBy() == Notice.FoundBy.EVENT;
    }
  }

  private final Scheduler.Surroundings around;
  private final Suspects suspects;
  private final BatchJob job;
  private final GroupCommit commits;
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

  // Files that the store has kept waiting, which must not take up the other lanes again.
  private final Lane smallAgain;
  private final Lane largeAgain;

  Lanes(
      Scheduler.Surroundings around,
      BatchReader reader,
      GroupCommit commits,
      Consumer<List<Release>> release) {
    this.around = around;
    this.commits = commits;
    suspects = around.suspects();
    Options options = around.resources().spec().options();
    mostFiles = options.get(IngestOptions.MAX_FILES_PER_TRIGGER);
    mostBytes = options.get(IngestOptions.MAX_BYTES_PER_TRIGGER);
    spin = options.get(IngestOptions.SPIN_LIMIT);
    storePatience = options.get(IngestOptions.STORE_PATIENCE);
    job = new BatchJob(around, reader, commits, release, this::reroute);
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
    return new Lane(rules, this::cost, run);
  }

  private List<Lane> all() {
    return List.of(small, bulk, large, lone, smallAgain, largeAgain);
  }

  void start() {
    all().forEach(lane -> lane.start(around.workers()));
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
    if (suspects.mostAtOnce(read.load().file()).isPresent()) {
      return lone;
    }
    int putOff = read.claim().timesPutOff();
    if (ReadCost.isSmall(read.load())) {
      return putOff > 0 ? smallAgain : bulk;
    }
    // One slow answer of the store puts off every large file in flight.
    return putOff > 1 ? largeAgain : large;
  }

  /** For a read that its batch did not finish. */
  private void reroute(Read read, Progress progress) {
    (progress instanceof Progress.Slow ? large : laneOf(read)).add(List.of(read));
    bulk.hurry();
  }

  private long cost(Read read) {
    return ReadCost.of(read.load(), around.resources().spec().source());
  }

  private boolean fitsCommit(List<Read> batch, long cost, Read next) {
    long opening = batch.size() * (cost(next) - next.load().newBytes());
    return batch.size() < mostFiles && cost - opening + next.load().newBytes() <= mostBytes;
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
        job.run(batch, placement, limits, /* inLoneLane= */ false, /* paced= */ false)) {
      try {
        work.committed().get();
      } catch (ExecutionException e) {
        throw new IllegalStateException(e);
      }
      isWarm = true;
    }
  }

  private void readLarge(List<Read> batch, boolean alone) throws InterruptedException {
    commits.awaitRoom();
    var limits = new ReadLimits(NONE, Integer.MAX_VALUE, patience(LARGE_PATIENCE, batch), spin);
    var unused = job.run(batch, TaskSlots.Placement.EXECUTORS, limits, alone, /* paced= */ true);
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
