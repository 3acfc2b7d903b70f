package io.kelpline.engine.identity;

import io.kelpline.checkpoint.FileRecord;
import java.time.Instant;
import java.util.Map;

/**
 * Why some files are looked at, and on what terms.
 *
 * @param options those that hold for these files alone
 * @param since with {@code until}, when the versions that an unload takes out were committed
 */
public record Order(Occasion occasion, Map<String, String> options, Instant since, Instant until) {
  public static final Order ANNOUNCED = of(Occasion.ANNOUNCED);

  public static Order of(Occasion occasion) {
    return new Order(occasion, Map.of(), Instant.EPOCH, Instant.MAX);
  }

  public boolean covers(FileRecord record) {
    Instant committed = record.times().committedAt();
    return !committed.isBefore(since) && !committed.isAfter(until);
  }
}
