package io.kelpline.simulation.product;

import io.kelpline.core.Outages;
import io.kelpline.core.notice.Notice;
import io.kelpline.engine.reconcile.Announcer;
import io.kelpline.notifier.Outlet;
import io.kelpline.simulation.world.Broker;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;

/** Publishes for a notifier or a scan, and waits while the broker is down. */
final class Producer implements Outlet, Announcer {
  private final Broker broker;

  Producer(Broker broker) {
    this.broker = broker;
  }

  @Override
  public void publish(Notice notice) {
    Outages.waitedOut().run("publish", () -> broker.publish(notice));
  }

  @Override
  public Optional<Instant> open() throws IOException {
    return broker.cursor();
  }

  @Override
  public void flush(Optional<Instant> resumeAt) throws IOException {
    if (resumeAt.isPresent()) {
      broker.saveCursor(resumeAt.get());
    }
  }

  @Override
  public void flush() {}
}
