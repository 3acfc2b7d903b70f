package io.kelpline.engine.schedule;

import io.kelpline.core.notice.Notice;
import io.kelpline.engine.identity.Order;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * A notice in the engine's care, which holds a place in a bounded queue until it has been tried.
 */
final class Arrival {
  private final Notice notice;
  private final Order order;
  private final Receipt receipt;
  private @Nullable Semaphore room;
  private boolean wasTried;

  Arrival(Notice notice, Order order, Receipt receipt, Semaphore room) {
    this.notice = notice;
    this.order = order;
    this.receipt = receipt;
    this.room = room;
  }

  Notice notice() {
    return notice;
  }

  Order order() {
    return order;
  }

  void freeRoom() {
    if (room != null) {
      room.release();
      room = null;
    }
  }

  void tried() {
    freeRoom();
    if (!wasTried) {
      wasTried = true;
      receipt.tried();
    }
  }

  void end(boolean settled) {
    tried();
    receipt.ended(settled);
  }
}
