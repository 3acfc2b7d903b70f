package io.kelpline.engine.commit;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** The work that waits for a column to widen, which can take longer than a lane should wait. */
final class SetAside {
  private final Set<Work> waiting = Collections.newSetFromMap(new IdentityHashMap<>());

  synchronized void add(Work work) {
    waiting.add(work);
    wakeAtEndOf(work);
    notifyAll();
  }

  void awaitOrEnd(Work work) throws InterruptedException {
    wakeAtEndOf(work);
    synchronized (this) {
      while (!work.committed().isDone() && !waiting.contains(work)) {
        wait();
      }
    }
  }

  private void wakeAtEndOf(Work work) {
    var unused = work.committed().thenRun(() -> ended(work));
  }

  private synchronized void ended(Work work) {
    waiting.remove(work);
    notifyAll();
  }
}
