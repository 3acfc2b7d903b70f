package io.kelpline.crash;

import java.io.IOException;
import java.util.Random;
import java.util.function.BooleanSupplier;

/** Processes that suffer one fault at a time. */
interface Victim extends AutoCloseable {
  /**
   * How long a frozen process stays so: sometimes past Kafka's timeouts of four and five seconds.
   */
  static long freezeMillis(Random random) {
    return random.nextInt(4) == 0 ? random.nextLong(5_000, 8_000) : random.nextLong(300, 2_500);
  }

  /** Starts what is not running, as a supervisor would. */
  void keepUp() throws IOException, InterruptedException;

  /** How long to leave it in peace before a fault. */
  long restMillis(Random random);

  /** Inflicts a fault and reports it, unless the faults are over before its moment has come. */
  void suffer(Fault fault, Random random, BooleanSupplier isOver)
      throws IOException, InterruptedException;

  @Override
  void close();
}
