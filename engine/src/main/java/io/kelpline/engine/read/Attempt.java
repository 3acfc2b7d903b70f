package io.kelpline.engine.read;

import io.kelpline.core.Outages;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One thread's reading of one piece, which another thread watches and may give up. Exactly one of
 * the two ends it, and only that one may touch the task's state for this piece.
 */
final class Attempt {
  private final int piece;
  private final AtomicBoolean ended = new AtomicBoolean();
  private final AtomicLong steps = new AtomicLong();
  private final AtomicInteger inStore = new AtomicInteger();

  /** Unwinds a read that was given up. */
  static final class GivenUpException extends IOException {}

  Attempt(int piece) {
    this.piece = piece;
  }

  int piece() {
    return piece;
  }

  /** Notes a row given or bytes read. Helping threads may lose a count, which does no harm. */
  void step() throws GivenUpException {
    steps.setOpaque(steps.getPlain() + 1);
    if (ended.getOpaque()) {
      throw new GivenUpException();
    }
  }

  /** Makes a call to the store, as a step. */
  <T> T inStore(Outages.Call<T> call) throws IOException {
    step();
    inStore.incrementAndGet();
    try {
      return call.call();
    } finally {
      inStore.decrementAndGet();
    }
  }

  long steps() {
    return steps.getOpaque();
  }

  boolean waitsForStore() {
    return inStore.get() > 0;
  }

  /** Says whether this call ended it. */
  boolean end() {
    return ended.compareAndSet(false, true);
  }
}
