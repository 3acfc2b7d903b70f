package io.kelpline.engine.schedule;

import io.kelpline.core.KelplineException;
import io.kelpline.core.notice.Notice;
import io.kelpline.engine.identity.Occasion;
import io.kelpline.engine.identity.Order;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Hands a scan's or a request's notices to the scheduler, and follows them. For one submitter. */
public final class Handover implements Receipt {
  static final long MILLIS_BETWEEN_LOOKS = 20;

  private final Scheduler scheduler;
  private @Nullable Runnable whenTried;
  private long untried;
  private long unended;
  private boolean anyDropped;

  public Handover(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  public void submit(List<? extends Notice> notices, Occasion occasion) {
    submit(notices, Order.of(occasion));
  }

  /** Blocks while the scheduler has no room. */
  public void submit(List<? extends Notice> notices, Order order) {
    synchronized (this) {
      untried += notices.size();
      unended += notices.size();
    }
    try {
      scheduler.submit(notices, order, this);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Stopped while files waited for their turn");
    }
  }

  @Override
  public synchronized void tried() {
    if (--untried == 0 && whenTried != null) {
      whenTried.run();
    }
  }

  @Override
  public synchronized void ended(boolean settled) {
    anyDropped |= !settled;
    if (--unended == 0) {
      notifyAll();
    }
  }

  /**
   * After the last {@link #submit}: does something quick once each is committed or waits for the
   * store.
   */
  public synchronized void whenTried(Runnable action) {
    whenTried = action;
    if (untried == 0) {
      action.run();
    }
  }

  /**
   * Waits until each is committed or dropped.
   *
   * @throws KelplineException in a run that ends, past its {@code outageDeadline}
   */
  public void awaitEnd() throws InterruptedException {
    while (!endsSoon()) {
      scheduler.giveUpIfHopeless();
    }
  }

  private synchronized boolean endsSoon() throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(MILLIS_BETWEEN_LOOKS);
    while (unended > 0 && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    return unended == 0;
  }

  public synchronized boolean hasEnded() {
    return unended == 0;
  }

  /** Whether any has to be found again, because too many waited for the store. */
  public synchronized boolean anyDropped() {
    return anyDropped;
  }
}
