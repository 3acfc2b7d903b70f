package io.kelpline.notifier;

import com.google.common.collect.Comparators;
import com.google.common.collect.Streams;
import com.google.common.util.concurrent.Uninterruptibles;
import io.kelpline.core.Outages;
import io.kelpline.core.Wait;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.options.Options;
import io.kelpline.core.pending.PendingFile;
import io.kelpline.core.store.FileStore;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a store's events into notices, through any outage of the store or of Kafka. */
public final class Notifier implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Notifier.class);
  private static final Duration SAVE_INTERVAL = Duration.ofSeconds(2);
  private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(5);
  private static final int TRIES_PER_PATH = 3;

  private interface Work {
    void run() throws InterruptedException;
  }

  private final FileStore store;
  private final Outlet outlet;
  private final LookupQueue lookups = new LookupQueue(Clock.systemUTC(), () -> 1);
  private final Outages outages = Outages.waitedOut();
  private final Completion completion;
  private final EventFollower follower;

  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private final CountDownLatch subscribedOrStopped = new CountDownLatch(1);
  private final AtomicReference<Instant> stoppedAt = new AtomicReference<>();

  private volatile boolean failed;

  /** The store stays the caller's to close. */
  public Notifier(
      FileStore store, Topic topic, PathFilter filter, Options options, Metrics metrics) {
    this(store, new TopicOutlet(topic, store.source(), metrics), filter, options, metrics);
  }

  /** It closes the outlet. */
  public Notifier(
      FileStore store, Outlet outlet, PathFilter filter, Options options, Metrics metrics) {
    this.store = store;
    this.outlet = outlet;
    this.completion =
        new Completion(
            store, options, Notice.FoundBy.EVENT, Clock.systemUTC(), outlet, filter, lookups);
    this.follower =
        new EventFollower(store, completion, lookups, outlet::publish, this::subscribed, metrics);

    metrics.gauge(
        Series.named("notifier_waiting_files", "Files that wait for their quiet period."),
        () -> waitingSince().count());
    metrics.gauge(
        Series.named("notifier_oldest_waiting_seconds", "How long the oldest of them has waited."),
        () ->
            waitingSince()
                .min(Comparator.naturalOrder())
                .map(since -> Duration.between(since, Instant.now()).toMillis() / 1000.0)
                .orElse(0.0));
  }

  /**
   * Returns at once.
   *
   * @param onFatal called at most once, on a thread of the notifier, with what has stopped it
   */
  public void start(Consumer<Throwable> onFatal) {
    List<Thread> all =
        List.of(
            thread("events", this::followStore, onFatal),
            thread("completion", this::doLookups, onFatal),
            thread("cursor", this::saveCursorRegularly, onFatal));
    threads.addAll(all);
    all.forEach(Thread::start);
  }

  /**
   * Waits for the first subscription, after which a listing misses nothing. Its gap notice is on
   * the topic by then, unless Kafka is down, so that a pipeline which starts next does not scan
   * twice.
   *
   * @return false on a timeout or an interrupt, whose flag stays set, or if the notifier stopped
   */
  public boolean awaitSubscribed(Duration timeout) {
    try {
      return subscribedOrStopped.await(timeout.toMillis(), TimeUnit.MILLISECONDS) && !isStopped();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** What it lacks; nothing while it works. */
  public List<Wait> waitingFor() {
    Instant stoppedAt = this.stoppedAt.get();
    if (stoppedAt != null) {
      return List.of(Wait.of("a restart of the notifier", stoppedAt));
    }
    return Wait.merge(
        Streams.concat(
            outages.ongoing().stream(), outlet.outages().stream(), follower.problem().stream()));
  }

  /** The files that are not complete yet, or whose notices have not arrived. */
  public Stream<PendingFile> pending() {
    return Stream.concat(
        completion.pending(),
        PendingFile.among(outlet.underWay().stream(), PendingFile.Awaited.KAFKA));
  }

  /** False after a fatal fault. An outage is none: a restart would not end it. */
  public boolean isAlive() {
    return !failed;
  }

  /** Sends what is complete and saves the cursor, unless Kafka takes more than a few seconds. */
  @Override
  public void close() {
    if (stop()) {
      threads.forEach(thread -> Uninterruptibles.joinUninterruptibly(thread, CLOSE_PATIENCE));
      Thread last = thread("close", this::saveCursorOnce, failure -> {});
      last.start();
      Uninterruptibles.joinUninterruptibly(last, CLOSE_PATIENCE);
      last.interrupt();
    }
    outlet.close();
  }

  private void subscribed() {
    try {
      if (subscribedOrStopped.getCount() > 0) {
        outlet.flush(Optional.empty());
      }
    } catch (IOException e) {
      LOG.debug("The first gap notice will come late: {}.", Outages.describe(e));
    }
    subscribedOrStopped.countDown();
  }

  private void followStore() {
    Optional<Instant> resumeAt = outages.get("open the topic", outlet::open);
    resumeAt.ifPresent(completion::resumeAfter);
    follower.follow(resumeAt);
  }

  private void doLookups() throws InterruptedException {
    while (!isStopped()) {
      PendingLookup lookup = lookups.awaitDue();
      var failures = new AtomicInteger();
      outages.run("look up a file in the store", store.source(), () -> attempt(lookup, failures));
    }
  }

  // One unreadable folder must not hold up all others, but in an outage nothing may be skipped.
  private void attempt(PendingLookup lookup, AtomicInteger failuresWhileUp) throws IOException {
    try {
      completion.settle(lookup);
    } catch (IOException e) {
      store.check();
      if (failuresWhileUp.incrementAndGet() < TRIES_PER_PATH) {
        throw e;
      }
      LOG.warn("Cannot look up {}: {}. A scan will try again.", lookup.path(), Outages.describe(e));
      follower.announceGap(lookup.eventAt(), lookup.eventAt());
      lookups.complete(lookup, null);
    }
  }

  private void saveCursorRegularly() throws InterruptedException {
    while (!isStopped()) {
      Thread.sleep(SAVE_INTERVAL.toMillis());
      saveCursorOnce();
    }
  }

  // In this order, each event before the position is in the queue or covered by the flush.
  private void saveCursorOnce() {
    Instant safe = follower.position().orElse(null);
    if (safe != null) {
      for (PendingLookup lookup : lookups.all()) {
        safe = Comparators.min(safe, lookup.eventAt().minusMillis(1));
      }
    }
    try {
      outlet.flush(Optional.ofNullable(safe));
    } catch (IOException e) {
      LOG.debug("The cursor stays where it was: {}.", Outages.describe(e));
    }
  }

  private Stream<Instant> waitingSince() {
    return completion
        .pending()
        .filter(file -> file.awaited() == PendingFile.Awaited.QUIET_PERIOD)
        .map(PendingFile::since);
  }

  private boolean isStopped() {
    return stoppedAt.get() != null;
  }

  /** Says whether this call was the one that stopped it. */
  private boolean stop() {
    boolean first = stoppedAt.compareAndSet(null, Instant.now());
    threads.stream()
        .filter(each -> !each.equals(Thread.currentThread()))
        .forEach(Thread::interrupt);
    subscribedOrStopped.countDown();
    return first;
  }

  private Thread thread(String name, Work work, Consumer<Throwable> onFatal) {
    Runnable guarded =
        () -> {
          try {
            work.run();
          } catch (InterruptedException | RuntimeException | Error failure) {
            if (stoppedAt.compareAndSet(null, Instant.now())) {
              failed = true;
              try {
                onFatal.accept(failure);
              } finally {
                stop();
              }
            }
          }
        };
    var thread = new Thread(guarded, "kelpline-notifier-" + name);
    thread.setDaemon(true);
    return thread;
  }
}
