package io.kelpline.simulation.threads;

import java.util.Comparator;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A thread as the {@link Scheduler} knows it. */
final class Strand {
  static final Comparator<Strand> BY_TURN =
      Comparator.<Strand>comparingLong(strand -> strand.dueAt)
          .thenComparingLong(strand -> strand.ticket);

  /** Why it is not running. */
  enum Wait {
    /** Only the clock ends it. */
    BUSY,
    /** An interrupt ends it too. */
    ASLEEP,
    /** An interrupt or an unpark ends it too. */
    PARKED
  }

  final Thread thread;
  final int number;
  @Nullable Object owner;
  Wait wait = Wait.BUSY;
  long dueAt;
  long ticket;
  boolean hasPermit;

  /** Its interrupt flag while it waits, since the real one would end the wait for its turn. */
  boolean interrupted;

  /** Above 0 while it may not be preempted. */
  int undisturbed;

  private volatile boolean hasTurn;

  Strand(Thread thread, int number, @Nullable Object owner) {
    this.thread = thread;
    this.number = number;
    this.owner = owner;
  }

  void giveTurn() {
    hasTurn = true;
    LockSupport.unpark(thread);
  }

  void awaitTurn() {
    while (!hasTurn) {
      LockSupport.park(this);
    }
    hasTurn = false;
  }

  void restoreInterrupt() {
    if (interrupted) {
      interrupted = false;
      thread.interrupt();
    }
  }
}
