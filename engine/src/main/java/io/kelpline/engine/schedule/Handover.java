package io.kelpline.engine.schedule;

import io.kelpline.core.notice.Notice;
import io.kelpline.engine.identity.Occasion;
import java.util.List;
import java.util.concurrent.CancellationException;

/** Hands a scan's or a request's notices to the scheduler, and follows them. For one submitter. */
public final class Handover implements Receipt {
  private final Scheduler scheduler;
  private long untried;
  private long unended;
  private boolean anyDropped;

  public Handover(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Blocks while the scheduler has no room. */
  public void submit(List<? extends Notice> notices, Occasion occasion) {
    synchronized (this) {
      untried += notices.size();
      unended += notices.size();
    }
    try {
      scheduler.submit(notices, occasion, this);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Stopped while files waited for their turn");
    }
  }

  @Override
  public synchronized void tried() {
    if (--untried == 0) {
      notifyAll();
    }
  }

  @Override
  public synchronized void ended(boolean settled) {
    anyDropped |= !settled;
    unended--;
  }

  /** Waits until each is committed or waits for the store. */
  public synchronized void awaitTried() throws InterruptedException {
    while (untried > 0) {
      wait();
    }
  }

  public synchronized boolean hasEnded() {
    return unended == 0;
  }

  /** Whether any has to be found again, because too many waited for the store. */
  public synchronized boolean anyDropped() {
    return anyDropped;
  }
}
