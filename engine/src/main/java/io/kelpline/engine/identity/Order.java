package io.kelpline.engine.identity;

import com.google.common.collect.Maps;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.engine.spec.IngestOptions;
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

  public IngestOptions.OnChange onChangeOr(IngestOptions.OnChange pipelines) {
    String own = options.get(IngestOptions.ON_CHANGE.name());
    return own == null ? pipelines : IngestOptions.ON_CHANGE.parse(own);
  }

  Map<String, String> readerOptions() {
    return options.isEmpty()
        ? Map.of()
        : Map.copyOf(
            Maps.filterKeys(options, name -> !name.equals(IngestOptions.ON_CHANGE.name())));
  }

  public boolean covers(FileRecord record) {
    Instant committed = record.times().committedAt();
    return !committed.isBefore(since) && !committed.isAfter(until);
  }
}
