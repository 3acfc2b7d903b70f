package io.kelpline.notifier;

import io.kelpline.core.pending.PendingFile;
import io.kelpline.core.store.StoredFile;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Files that only a further event can complete, so that nothing looks at them meanwhile. They are
 * kept just to be shown, and so only the first few thousand. Safe for many threads.
 */
final class Stalled {
  private static final int MOST = 5_000;

  private final PendingFile.Awaited awaited;
  private final Map<String, PendingFile> byPath = new ConcurrentHashMap<>();

  Stalled(PendingFile.Awaited awaited) {
    this.awaited = awaited;
  }

  void add(StoredFile file, Instant since) {
    if (byPath.size() < MOST) {
      byPath.put(file.path(), PendingFile.of(file, awaited, since));
    }
  }

  void remove(String path) {
    byPath.remove(path);
  }

  void clear() {
    byPath.clear();
  }

  Stream<PendingFile> all() {
    return byPath.values().stream();
  }
}
