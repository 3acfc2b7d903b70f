package io.kelpline.crash;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One of the two queries of {@link QueryJob}, as its files show it.
 *
 * @param sink {@code parquet} or {@code delta}
 */
record Query(String sink, Path home) {
  private static final Pattern NUMBERED = Pattern.compile("(\\d+)(\\.compact|\\.json)?");
  private static final Pattern DATA_FILE = Pattern.compile("/(part-[\\w.-]+\\.parquet)\"");

  Path checkpoint() {
    return home.resolve(sink + "-checkpoint");
  }

  Path table() {
    return home.resolve(sink + "-table");
  }

  private boolean isDelta() {
    return sink.equals("delta");
  }

  private Path sinkLog() {
    return table().resolve(isDelta() ? "_delta_log" : "_spark_metadata");
  }

  /** The last that Spark has recorded as done, or -1. */
  long lastBatch() {
    return newestIn(checkpoint().resolve("commits"));
  }

  Optional<Long> openBatch() {
    return Optional.of(newestIn(checkpoint().resolve("offsets")))
        .filter(batch -> batch > lastBatch());
  }

  /** Each batch makes one entry in either sink's log. */
  boolean sinkHas(long batch) {
    return newestIn(sinkLog()) >= batch;
  }

  private static long newestIn(Path log) {
    return Stream.ofNullable(log.toFile().list())
        .flatMap(Arrays::stream)
        .map(NUMBERED::matcher)
        .filter(Matcher::matches)
        .mapToLong(name -> Long.parseLong(name.group(1)))
        .max()
        .orElse(-1);
  }

  /** The sink's committed rows. */
  TableRows read(TableReader reader) throws IOException {
    if (isDelta()) {
      return reader.read();
    }
    long newest = newestIn(sinkLog());
    List<Path> files = new ArrayList<>();
    boolean isCompact = false;
    for (long batch = newest; batch >= 0 && !isCompact; batch--) {
      Path compact = sinkLog().resolve(batch + ".compact");
      isCompact = Files.exists(compact);
      DATA_FILE
          .matcher(Files.readString(isCompact ? compact : sinkLog().resolve(Long.toString(batch))))
          .results()
          .forEach(name -> files.add(table().resolve(name.group(1))));
    }
    return reader.read(newest, files);
  }
}
