package io.kelpline.notifier;

import com.codahale.metrics.Counter;
import com.google.common.collect.Comparators;
import io.kelpline.core.Outages;
import io.kelpline.core.Wait;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoreEvent;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows a store's events across broken streams, and reports each stretch that it may miss. */
final class EventFollower {
  private static final Logger LOG = LoggerFactory.getLogger(EventFollower.class);

  // A stream that breaks sooner counts as a failed attempt, so the back-off keeps growing.
  private static final Duration STEADY = Duration.ofSeconds(10);
  private static final String FOLLOW = "follow the events of the store";

  private final FileStore store;
  private final Location source;
  private final Completion completion;
  private final LookupQueue lookups;
  private final Consumer<Notice> publisher;
  private final Runnable onSubscribed;
  private final Counter events;
  private final Counter replayed;
  private final Counter reconnects;

  // The same for each watch, so that the store knows what it has had.
  private final Consumer<StoreEvent> listener = this::handle;

  private volatile @Nullable Instant position;
  private volatile @Nullable Wait problem = Wait.of("the store's events to begin", Instant.now());
  private volatile long lastEventMillis;
  private @Nullable Instant subscribedAt;
  private boolean hasSubscribed;

  EventFollower(
      FileStore store,
      Completion completion,
      LookupQueue lookups,
      Consumer<Notice> publisher,
      Runnable onSubscribed,
      Metrics metrics) {
    this.store = store;
    this.source = store.source();
    this.completion = completion;
    this.lookups = lookups;
    this.publisher = publisher;
    this.onSubscribed = onSubscribed;
    this.events =
        metrics.counter(
            Series.named("notifier_events_total", "New changes that the store reported."));
    this.replayed =
        metrics.counter(
            Series.named(
                "notifier_replayed_events_total",
                "Changes from before the cursor, which a start is told again. They count only here."));
    this.reconnects =
        metrics.counter(
            Series.named("notifier_reconnects_total", "Subscriptions after the first."));
    metrics.gauge(
        Series.named("notifier_subscribed", "1 while the store's events are followed, else 0."),
        () -> problem == null ? 1 : 0);
    metrics.gauge(
        Series.named(
            "notifier_last_event_timestamp_seconds",
            "When a change was last reported; 0 if never."),
        () -> lastEventMillis / 1000.0);
  }

  /** Runs until the thread is interrupted, or the store refuses for good. */
  void follow(Optional<Instant> resumeAt) {
    position = resumeAt.orElse(null);
    while (!Thread.currentThread().isInterrupted()) {
      Outages.waitedOut().run(FOLLOW, source, this::watchUntilBroken);
    }
  }

  /** The store's time up to which every event is with the publisher or in the queue. */
  Optional<Instant> position() {
    return Optional.ofNullable(position);
  }

  Optional<Wait> problem() {
    return Optional.ofNullable(problem);
  }

  private void watchUntilBroken() throws IOException {
    subscribedAt = null;
    // A time from a clock that ran ahead would hide every event before it.
    position = position().map(at -> Comparators.min(at, Instant.now())).orElse(null);
    Optional<Instant> since = source.isLocal() ? Optional.empty() : position();
    try {
      store.watch(since, listener);
    } catch (InterruptedException e) {
      throw stopped();
    } catch (IOException e) {
      problem = Wait.after(e, FOLLOW, source, problem().map(Wait::since).orElse(Instant.now()));
      if (subscribedAt == null || Instant.now().isBefore(subscribedAt.plus(STEADY))) {
        throw e;
      }
      LOG.warn("Lost the events of {}: {}. Subscribing again.", source, Outages.describe(e));
    }
  }

  private void handle(StoreEvent event) {
    if (event instanceof StoreEvent.Subscribed) {
      subscribed(event.at());
    } else if (event instanceof StoreEvent.Lost lost) {
      completion.missedEvents();
      announceGap(lost.from(), lost.at());
    } else {
      changed(event);
    }
  }

  private void subscribed(Instant at) {
    announceGap(Objects.requireNonNullElse(position, Instant.EPOCH), at);
    // With a log, older events are still to come, so the position stays where it is.
    if (position == null || source.isLocal()) {
      position = at;
      completion.missedEvents();
    }
    if (hasSubscribed) {
      reconnects.inc();
    }
    hasSubscribed = true;
    subscribedAt = Instant.now();
    problem = null;
    onSubscribed.run();
  }

  private void changed(StoreEvent event) {
    if (completion.isReplay(event.at())) {
      replayed.inc();
    } else {
      events.inc();
      lastEventMillis = System.currentTimeMillis();
    }
    if (event instanceof StoreEvent.Changed changed) {
      completion.changed(changed.file(), event.at());
    } else if (event instanceof StoreEvent.Removed removed) {
      completion.removed(removed.path(), event.at());
    }
    position = Comparators.max(Objects.requireNonNullElse(position, event.at()), event.at());
    try {
      lookups.awaitRoom();
    } catch (InterruptedException e) {
      throw stopped();
    }
  }

  void announceGap(Instant from, Instant to) {
    publisher.accept(new Notice.Gap(source.store(), source.path(), Comparators.min(from, to), to));
  }

  private CancellationException stopped() {
    Thread.currentThread().interrupt();
    return new CancellationException("Stopped following " + source);
  }
}
