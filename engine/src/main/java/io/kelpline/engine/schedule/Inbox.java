package io.kelpline.engine.schedule;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** All that other threads tell the scheduler's thread. News goes before a backlog. */
final class Inbox {
  record Delivery(List<Release> releases, List<Arrival> arrivals) {}

  private final List<Release> releases = new ArrayList<>();
  private final Deque<Arrival> news = new ArrayDeque<>();
  private final Deque<Arrival> backlog = new ArrayDeque<>();
  private volatile long progressNanos = System.nanoTime();
  private volatile boolean idle = true;
  private final Runnable wake;

  /** The scheduler is woken whenever something has come. */
  Inbox(Runnable wake) {
    this.wake = wake;
  }

  synchronized void add(List<Arrival> arrivals, boolean isNews) {
    (isNews ? news : backlog).addAll(arrivals);
    wake.run();
  }

  synchronized void release(List<Release> more) {
    releases.addAll(more);
    wake.run();
  }

  /** What has come, if anything. */
  synchronized Delivery take(int mostArrivals) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    noteProgress();
    idle = false;
    Deque<Arrival> from = news.isEmpty() ? backlog : news;
    List<Arrival> arrivals = new ArrayList<>();
    while (arrivals.size() < mostArrivals && !from.isEmpty()) {
      arrivals.add(from.remove());
    }
    var delivery = new Delivery(List.copyOf(releases), arrivals);
    releases.clear();
    return delivery;
  }

  /** Says whether the thread may rest, as there is nothing to take. */
  synchronized boolean tryRest() {
    idle = isEmpty();
    return idle;
  }

  /** Whether the thread rests, with nothing to take. */
  synchronized boolean isIdle() {
    return idle && isEmpty();
  }

  /** Those that have not been taken yet. */
  synchronized List<Arrival> arrivals() {
    return Stream.concat(news.stream(), backlog.stream()).toList();
  }

  private boolean isEmpty() {
    return releases.isEmpty() && news.isEmpty() && backlog.isEmpty();
  }

  void noteProgress() {
    progressNanos = System.nanoTime();
  }

  /** How long the thread has been at work without a sign of progress. */
  Duration sinceProgress() {
    return idle ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - progressNanos);
  }
}
