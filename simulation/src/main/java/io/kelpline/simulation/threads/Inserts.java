package io.kelpline.simulation.threads;

import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/** The calls that are added to rewritten classes. On other threads they do nothing. */
public final class Inserts {
  private Inserts() {}

  public static void threadBegins() {
    Scheduler.begin();
  }

  public static void threadEnds() {
    Scheduler scheduler = Scheduler.ofThisThread();
    if (scheduler != null) {
      scheduler.end();
    }
  }

  /** Before the product touches what other threads see. */
  public static void mayPreempt() {
    Scheduler scheduler = Scheduler.ofThisThread();
    if (scheduler != null) {
      scheduler.mayPreempt();
    }
  }

  public static void initialiserBegins() {
    Scheduler scheduler = Scheduler.ofThisThread();
    if (scheduler != null) {
      scheduler.current().undisturbed++;
    }
  }

  public static void initialiserEnds() {
    Scheduler scheduler = Scheduler.ofThisThread();
    if (scheduler != null) {
      scheduler.current().undisturbed--;
    }
  }

  /** Simulated processes share the product's static pools, so a task takes its owner along. */
  public static Runnable submitted(ThreadPoolExecutor pool, Runnable task) {
    Scheduler scheduler = Scheduler.ofThisThread();
    if (scheduler == null) {
      return task;
    }
    scheduler.pools.note(pool);
    Object owner = scheduler.owner();
    return () -> {
      if (Scheduler.ofThisThread() != null) {
        scheduler.setOwner(owner);
      }
      task.run();
    };
  }

  /** With what {@link java.io.File#list} is about to return. */
  public static String @Nullable [] listed(String @Nullable [] names) {
    if (names != null && Scheduler.ofThisThread() != null) {
      Arrays.sort(names, Names.MIXED_UP);
    }
    return names;
  }

  public static void fileCall(FileCall call, Object subject, @Nullable Object other)
      throws IOException {
    Scheduler scheduler = Scheduler.ofThisThread();
    if (scheduler != null) {
      scheduler.files().before(call, subject, other);
    }
  }
}
