package io.kelpline.simulation.threads;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread run at a time, in an order that a seed decides. Work takes no time: the clock
 * jumps to the thread that is due next. Only the running thread touches this object.
 */
public final class Scheduler {
  /** In the past, so that no file with a real modification time looks old. */
  public static final Instant BEGINNING = Instant.parse("2020-01-01T00:00:00Z");

  static final long FOR_EVER = Long.MAX_VALUE;

  // The JDK spins through waits of under a microsecond, so none that short may be left over.
  private static final long TICK_NANOS = 10_000;
  private static final int PREEMPTS_ONE_IN = 40;
  private static final Duration REAL_PATIENCE =
      Duration.ofSeconds(Long.getLong("simulation.patience", 60));

  private static volatile @Nullable Scheduler active;

  final SplittableRandom productsRandom;
  final Pools pools = new Pools();
  private final SplittableRandom random;
  private final Map<Long, Strand> strands = new ConcurrentHashMap<>();
  private final NavigableSet<Strand> due = new TreeSet<>(Strand.BY_TURN);
  private final CountDownLatch idle = new CountDownLatch(1);
  private volatile @Nullable Strand running;
  private volatile long turns;
  private FileCall.Listener files = (call, subject, other) -> {};
  private long now;
  private long tickets;
  private int started;
  private long digest;

  public Scheduler(SplittableRandom seed) {
    random = seed.split();
    productsRandom = seed.split();
  }

  /** Null unless the calling thread is a simulated one. */
  public static @Nullable Scheduler ofThisThread() {
    Scheduler scheduler = active;
    Strand strand = scheduler == null ? null : scheduler.running;
    return strand != null && strand.thread.equals(Thread.currentThread()) ? scheduler : null;
  }

  /**
   * Runs the first thread, and returns when no thread has anything left to do.
   *
   * @throws TimeoutException if one kept its turn for a real minute. This JVM is then of no use
   */
  public void run(Runnable first) throws InterruptedException, TimeoutException {
    active = this;
    adopt(new Thread(first, "simulation"), null);
    passTurn();
    for (long seen = -1; !idle.await(REAL_PATIENCE.toSeconds(), TimeUnit.SECONDS); seen = turns) {
      if (seen == turns) {
        var stuck = new TimeoutException("A thread spins, or waits for something real");
        stuck.setStackTrace(current().thread.getStackTrace());
        throw stuck;
      }
    }
    active = null;
  }

  public Duration elapsed() {
    return Duration.ofNanos(now);
  }

  /** Of which thread ran when. */
  public long digest() {
    return digest;
  }

  public List<Thread> threads() {
    return strands.values().stream().map(strand -> strand.thread).toList();
  }

  /** For whom the calling thread works. New threads, and tasks in a pool, inherit it. */
  public @Nullable Object owner() {
    return current().owner;
  }

  public void setOwner(@Nullable Object owner) {
    current().owner = owner;
  }

  public void listenToFiles(FileCall.Listener listener) {
    files = listener;
  }

  FileCall.Listener files() {
    return files;
  }

  /** Lets the threads of pools that outlive a run end, so that the next run starts with none. */
  public void emptyPools() {
    pools.empty(() -> pause(Duration.ofMinutes(2)));
  }

  /** As when a machine is suspended: whatever was due meanwhile happens late. */
  public void skip(Duration time) {
    now += time.toNanos();
  }

  /** Lets others run. An interrupt does not end it. */
  public void pause(Duration time) {
    waitFor(time.toNanos(), Strand.Wait.BUSY);
  }

  void sleep(long nanos) throws InterruptedException {
    if (!Thread.currentThread().isInterrupted()) {
      waitFor(nanos, Strand.Wait.ASLEEP);
    }
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  void park(long nanos) {
    Strand self = current();
    if (!self.hasPermit && !self.thread.isInterrupted()) {
      waitFor(nanos, Strand.Wait.PARKED);
    }
    self.hasPermit = false;
  }

  /** False if it is no simulated thread. */
  boolean unpark(Thread thread) {
    Strand strand = strands.get(thread.getId());
    if (strand != null) {
      strand.hasPermit = true;
      if (strand.wait == Strand.Wait.PARKED) {
        wake(strand);
      }
    }
    return strand != null;
  }

  /** False if the real flag is the one to set. */
  boolean interrupt(Thread thread) {
    Strand strand = strands.get(thread.getId());
    if (strand == null || strand.equals(running)) {
      return false;
    }
    strand.interrupted = true;
    if (strand.wait != Strand.Wait.BUSY) {
      wake(strand);
    }
    return true;
  }

  boolean isAlive(Thread thread) {
    return strands.containsKey(thread.getId());
  }

  void mayPreempt() {
    if (current().undisturbed == 0 && random.nextInt(PREEMPTS_ONE_IN) == 0 && !holdsRealLock()) {
      waitFor(delay(), Strand.Wait.BUSY);
    }
  }

  // It runs the functions of compute and merge under a lock that the scheduler cannot see.
  private static boolean holdsRealLock() {
    String map = ConcurrentHashMap.class.getName();
    return StackWalker.getInstance()
        .walk(frames -> frames.limit(16).anyMatch(frame -> frame.getClassName().equals(map)));
  }

  void start(Thread thread) {
    adopt(thread, owner());
  }

  private void adopt(Thread thread, @Nullable Object owner) {
    var strand = new Strand(thread, started++, owner);
    strands.put(thread.getId(), strand);
    wake(strand);
    thread.start();
  }

  /** The first thing that any thread does. */
  static void begin() {
    Scheduler scheduler = active;
    Strand self = scheduler == null ? null : scheduler.strands.get(Thread.currentThread().getId());
    if (self != null) {
      self.awaitTurn();
      self.restoreInterrupt();
    }
  }

  void end() {
    strands.remove(Thread.currentThread().getId());
    passTurn();
  }

  Strand current() {
    return requireNonNull(running);
  }

  private void wake(Strand strand) {
    due.remove(strand);
    strand.wait = Strand.Wait.BUSY;
    enqueue(strand, delay());
  }

  /** Mostly short, and now and then as long as a pause for garbage. */
  private long delay() {
    int kind = random.nextInt(1000);
    int mostTicks = kind < 400 ? 1 : kind < 950 ? 50 : kind < 999 ? 2_000 : 100_000;
    return random.nextInt(mostTicks) * TICK_NANOS;
  }

  private void enqueue(Strand strand, long nanos) {
    strand.dueAt = now + (Math.max(0, nanos) + TICK_NANOS - 1) / TICK_NANOS * TICK_NANOS;
    strand.ticket = tickets++;
    due.add(strand);
  }

  private void waitFor(long nanos, Strand.Wait wait) {
    Strand self = current();
    self.wait = wait;
    self.interrupted = Thread.interrupted();
    if (nanos < FOR_EVER / 2) {
      enqueue(self, nanos);
    }
    passTurn();
    self.awaitTurn();
    self.restoreInterrupt();
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // One thread writes at a time.
  private void passTurn() {
    Strand next = due.pollFirst();
    turns++;
    if (next == null) {
      running = null;
      idle.countDown();
      return;
    }
    now = Math.max(now, next.dueAt);
    digest = (digest * 31 + next.number) * 31 + now;
    next.wait = Strand.Wait.BUSY;
    running = next;
    next.giveTurn();
  }
}
