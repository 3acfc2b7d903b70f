package io.kelpline.engine.reconcile;

import io.kelpline.core.notice.Notice;
import java.io.IOException;

/** Tells the topic's other subscribers what scans find. */
public interface Announcer {
  /** For a driver that has no topic, or only reads it. */
  Announcer NONE =
      new Announcer() {
        @Override
        public void publish(Notice notice) {}

        @Override
        public void flush() {}
      };

  /** It may block while too much is unacknowledged. */
  void publish(Notice notice);

  /** Waits until all so far is acknowledged. */
  void flush() throws IOException;
}
