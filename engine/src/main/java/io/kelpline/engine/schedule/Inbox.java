package io.kelpline.engine.schedule;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** All that other threads tell the scheduler's thread. News goes before a backlog. */
final class Inbox {
  record Delivery(List<Release> releases, List<Arrival> arrivals) {}

  private final List<Release> releases = new ArrayList<>();
  private final Deque<Arrival> news = new ArrayDeque<>();
  private final Deque<Arrival> backlog = new ArrayDeque<>();
  private volatile long progressNanos = System.nanoTime();
  private volatile boolean idle = true;

  synchronized void add(List<Arrival> arrivals, boolean isNews) {
    (isNews ? news : backlog).addAll(arrivals);
    notifyAll();
  }

  synchronized void release(List<Release> more) {
    releases.addAll(more);
    notifyAll();
  }

  /** Waits for anything, for a while at most. */
  synchronized Delivery take(long patienceNanos, int mostArrivals) throws InterruptedException {
    idle = true;
    long began = System.nanoTime();
    long left = patienceNanos;
    while (left > 0 && releases.isEmpty() && news.isEmpty() && backlog.isEmpty()) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
      left = patienceNanos - (System.nanoTime() - began);
    }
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

  /** Whether the thread waits, with nothing to take. */
  synchronized boolean isIdle() {
    return idle && releases.isEmpty() && news.isEmpty() && backlog.isEmpty();
  }

  void noteProgress() {
    progressNanos = System.nanoTime();
  }

  /** How long the thread has been at work without a sign of progress. */
  Duration sinceProgress() {
    return idle ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - progressNanos);
  }
}
