package io.kelpline.crash;

import java.io.IOException;
import java.util.Random;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One {@code kelpline notify} after another. */
final class Notifiers implements Victim {
  private final Product product;
  private @Nullable Jvm current;

  Notifiers(Product product) {
    this.product = product;
  }

  @Override
  public void keepUp() throws IOException {
    if (current != null && !current.isAlive()) {
      product.endedByItself(current);
      current = null;
    }
    if (current == null && product.servers().areServing()) {
      current = product.notifier();
    }
  }

  @Override
  public long restMillis(Random random) {
    return random.nextLong(3_000, 16_000);
  }

  @Override
  public void suffer(Fault fault, Random random, BooleanSupplier isOver)
      throws IOException, InterruptedException {
    Patience.await(
        "a notifier",
        () -> {
          keepUp();
          return current != null;
        });
    Jvm notifier = java.util.Objects.requireNonNull(current);
    if (product.upgrade().isDueFor(Fault.Part.NOTIFIER)) {
      close();
      product.report().fired(new Fault(Fault.Part.NOTIFIER, Fault.Blow.KILLED, null));
      product.upgrade().advance();
    } else if (fault.blow() == Fault.Blow.KILLED) {
      close();
      product.report().fired(fault);
    } else if (notifier.freeze()) {
      product.report().fired(fault);
      Thread.sleep(Victim.freezeMillis(random));
      notifier.wake();
    }
  }

  @Override
  public void close() {
    if (current != null) {
      current.close();
      current = null;
    }
  }
}
