package io.kelpline.engine.commit;

import io.kelpline.checkpoint.CheckpointOptions;
import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.checkpoint.DamagedCheckpointException;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.ShapingOptions;
import io.kelpline.formats.FormatOptions;
import io.kelpline.notifier.NotifierOptions;
import io.kelpline.tables.TableOptions;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The options of a pipeline's last start, which its checkpoint remembers for the next. */
public final class StoredOptions {
  private static final Logger LOG = LoggerFactory.getLogger(StoredOptions.class);
  private static final int FORMAT = 1;
  private static final String NAME = "pipeline/options.json";

  /** Remembered, and not for a user to set or reset. */
  public static final List<Option<?>> MARKS =
      List.of(TableOptions.IN_FOLDER_OF_TABLES, FormatOptions.SCHEMA_IS_FIXED);

  /**
   * What describes the pipeline and can hold no secret. Left out are how this machine reaches its
   * servers, its memory, and what must be asked for at each start, such as deleting files.
   */
  private static final List<Option<?>> REMEMBERED =
      Stream.<List<Option<?>>>of(
              NotifierOptions.ALL,
              FormatOptions.ALL,
              CheckpointOptions.ALL.stream()
                  .filter(option -> option.name().startsWith("checkpoint"))
                  .toList(),
              List.of(
                  IngestOptions.INCLUDE_EXISTING_FILES,
                  IngestOptions.ON_CHANGE,
                  IngestOptions.ON_DELETE,
                  IngestOptions.MAX_FILES_PER_TRIGGER,
                  IngestOptions.MAX_BYTES_PER_TRIGGER,
                  IngestOptions.MIN_COMMIT_INTERVAL,
                  IngestOptions.BACKFILL_INTERVAL,
                  IngestOptions.CLEAN_AFTER,
                  IngestOptions.CLEAN_GRACE,
                  IngestOptions.LEDGER_RETENTION,
                  ShapingOptions.TRANSFORM,
                  ShapingOptions.MERGE_KEYS,
                  ShapingOptions.SEQUENCE_BY,
                  ShapingOptions.DELETE_WHEN,
                  TableOptions.FORMAT,
                  TableOptions.MAX_SNAPSHOTS,
                  TableOptions.ATOMIC_CATALOG,
                  IngestOptions.PARTITION_BY,
                  IngestOptions.COLUMN_MAPPING,
                  IngestOptions.TABLE_RETENTION,
                  IngestOptions.COMPRESSION,
                  IngestOptions.OUTAGE_DEADLINE,
                  IngestOptions.SPIN_LIMIT,
                  IngestOptions.STORE_PATIENCE,
                  IngestOptions.STUCK_AFTER),
              MARKS)
          .flatMap(List::stream)
          .toList();

  record Json(int format, Map<String, String> options) {}

  private StoredOptions() {}

  public static boolean remembers(Option<?> option) {
    return REMEMBERED.contains(option);
  }

  /** The part of some options that is remembered, by canonical name. */
  public static Map<String, String> partOf(Options options) {
    Map<String, String> part = new TreeMap<>();
    for (Option<?> option : REMEMBERED) {
      options.text(option).ifPresent(text -> part.put(option.name(), text));
    }
    return part;
  }

  /** By canonical name. Empty if no start has stored any, as none of release 0.1.0 did. */
  public static Optional<Map<String, String>> read(CheckpointStorage storage) throws IOException {
    try {
      return StoredJson.read(storage, NAME, FORMAT, Json.class).map(StoredOptions::checked);
    } catch (DamagedCheckpointException e) {
      throw new DamagedCheckpointException(
          "The checkpoint's %s is damaged. Delete it, and give every option at the next start."
              .formatted(NAME),
          e);
    }
  }

  private static Map<String, String> checked(Json json) {
    if (json.options() == null || json.options().containsValue(null)) {
      throw new DamagedCheckpointException(NAME + " lacks a value");
    }
    // Whoever can write this file must not be able to set, say, a class for Spark to load.
    return partOf(Options.of(json.options()));
  }

  /** For a start that does not depend on them: damage is as if none were stored. */
  public static Optional<Map<String, String>> readIfIntact(CheckpointStorage storage)
      throws IOException {
    try {
      return read(storage);
    } catch (DamagedCheckpointException e) {
      return Optional.empty();
    }
  }

  /** Stores these in place of the last start's, and logs each change. For the table's owner. */
  public static void replace(CheckpointStorage storage, Options options) throws IOException {
    Optional<Map<String, String>> before = readIfIntact(storage);
    Map<String, String> after = partOf(options);
    if (before.equals(Optional.of(after))) {
      return;
    }
    StoredJson.write(storage, NAME, new Json(FORMAT, after));
    before.ifPresent(old -> logChanges(old, after));
  }

  private static void logChanges(Map<String, String> before, Map<String, String> after) {
    var names = new TreeSet<>(before.keySet());
    names.addAll(after.keySet());
    for (String name : names) {
      String was = describe(before.get(name));
      String is = describe(after.get(name));
      if (!was.equals(is)) {
        LOG.info("Option {} changed from {} to {}.", name, was, is);
      }
    }
  }

  private static String describe(@Nullable String value) {
    return value == null ? "its default" : "'" + value + "'";
  }
}
