package io.kelpline.engine.schedule;

import io.kelpline.core.notice.Notice;
import io.kelpline.engine.identity.Occasion;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * A notice in the engine's care, which holds a place in a bounded queue until it has been tried.
 */
final class Arrival {
  private final Notice notice;
  private final Occasion occasion;
  private final Receipt receipt;
  private @Nullable Semaphore room;

  Arrival(Notice notice, Occasion occasion, Receipt receipt, Semaphore room) {
    this.notice = notice;
    this.occasion = occasion;
    this.receipt = receipt;
    this.room = room;
  }

  Notice notice() {
    return notice;
  }

  Occasion occasion() {
    return occasion;
  }

  void tried() {
    if (room != null) {
      room.release();
      room = null;
      receipt.tried();
    }
  }

  void end(boolean settled) {
    tried();
    receipt.ended(settled);
  }
}
