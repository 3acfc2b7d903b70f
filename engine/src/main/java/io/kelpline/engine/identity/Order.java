package io.kelpline.engine.identity;

import com.google.common.collect.Maps;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.core.options.Glob;
import io.kelpline.core.store.Location;
import io.kelpline.engine.spec.IngestOptions;
import java.time.Instant;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Why some files are looked at, and on what terms.
 *
 * @param options those that hold for these files alone
 * @param glob for the end of the paths that an operator named; null for all
 * @param since with {@code until}, when the versions that are meant were committed
 */
public record Order(
    Occasion occasion,
    Map<String, String> options,
    @Nullable String glob,
    Instant since,
    Instant until) {
  public static final Order ANNOUNCED = of(Occasion.ANNOUNCED);

  public static Order of(Occasion occasion) {
    return new Order(occasion, Map.of(), null, Instant.EPOCH, Instant.MAX);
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

  /**
   * For held copies. It settles none that has not become a move, whatever the pipeline's option.
   */
  public static Order toLookAgain() {
    return new Order(
        Occasion.SETTLE,
        Map.of(IngestOptions.ON_CHANGE.name(), "auto"),
        null,
        Instant.EPOCH,
        Instant.MAX);
  }

  /**
   * A glob that takes rows out never matches a part of SOURCE's own path, unless it is absolute.
   */
  public Predicate<String> paths(Location source) {
    if (glob == null) {
      return any -> true;
    }
    Predicate<String> matches = Glob.pathsEndingWith(glob);
    return glob.startsWith("/") || (occasion != Occasion.UNLOAD && occasion != Occasion.SETTLE)
        ? matches
        : path -> source.contains(path) && matches.test("/" + source.relative(path));
  }

  /** Whether an operator has picked these files, and so answered a question about them. */
  public boolean namesFiles() {
    return occasion == Occasion.RETRY && glob != null;
  }

  public boolean covers(FileRecord record) {
    Instant committed = record.times().committedAt();
    return !committed.isBefore(since) && !committed.isAfter(until);
  }
}
