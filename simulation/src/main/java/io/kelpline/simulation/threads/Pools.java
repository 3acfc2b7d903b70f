package io.kelpline.simulation.threads;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The thread pools that a run has used. Static ones outlive it. */
final class Pools {
  private final List<ThreadPoolExecutor> used = new ArrayList<>();

  void note(ThreadPoolExecutor pool) {
    if (!used.contains(pool)) {
      used.removeIf(ThreadPoolExecutor::isShutdown);
      used.add(pool);
    }
  }

  /** Drops their tasks, and lets their threads time out during the wait. */
  void empty(Runnable wait) {
    List<ThreadPoolExecutor> lasting =
        used.stream().filter(pool -> pool.getCorePoolSize() > 0).toList();
    List<ThreadPoolExecutor> toRestore =
        lasting.stream().filter(pool -> !pool.allowsCoreThreadTimeOut()).toList();
    lasting.forEach(pool -> pool.getQueue().clear());
    for (ThreadPoolExecutor pool : toRestore) {
      pool.setKeepAliveTime(1, TimeUnit.SECONDS);
      pool.allowCoreThreadTimeOut(true);
    }
    wait.run();
    toRestore.forEach(pool -> pool.allowCoreThreadTimeOut(false));
  }
}
