package io.kelpline.cli.command;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.Status;
import io.kelpline.cli.config.RememberedOptions;
import io.kelpline.core.options.Option;
import io.kelpline.engine.commit.Settings;
import io.kelpline.engine.commit.StoredOptions;
import io.kelpline.engine.commit.TableCopy;
import io.kelpline.engine.operate.Request;
import io.kelpline.formats.Format;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code status} tells of one table.
 *
 * @param values by the names of {@link #COLUMNS}
 * @param files the paths by their latest status
 */
record TableStatus(
    Map<String, @Nullable Object> values, Map<Status, Long> files, Map<String, String> remembered) {
  static final String OPTIONS = "options";
  static final List<String> COLUMNS =
      Stream.of(
              Stream.of("table", "source", "format", "table_version", "data_files", "last_file_at"),
              Arrays.stream(Status.values()).map(Option::spelling),
              Stream.of("waiting_requests", OPTIONS))
          .flatMap(names -> names)
          .toList();

  static TableStatus read(TableCopy copy) throws IOException {
    LedgerView ledger = copy.ledger();
    Map<Status, Long> files = new EnumMap<>(Status.class);
    Instant lastCommit = null;
    try (var records = ledger.latestUnder("/", "")) {
      while (records.hasNext()) {
        FileRecord record = records.next();
        files.merge(record.status(), 1L, Long::sum);
        Instant committed = record.times().committedAt();
        lastCommit = lastCommit == null || committed.isAfter(lastCommit) ? committed : lastCommit;
      }
    }
    // A held version stays held when its path is written again, and a deleted file has not failed.
    files.put(Status.HELD, ledger.unresolved().held());
    files.put(Status.FAILED, ledger.unresolved().failed());
    Map<String, String> remembered =
        RememberedOptions.shown(StoredOptions.read(copy.storage()).orElse(Map.of()));
    Map<String, @Nullable Object> values = new HashMap<>();
    values.put("table", copy.table());
    values.put("source", copy.source());
    values.put(
        "format",
        ledger.setting(Settings.FORMAT).map(Format::valueOf).map(Option::spelling).orElse(null));
    values.put("table_version", copy.version().number());
    values.put("data_files", copy.version().countFiles());
    values.put("last_file_at", lastCommit);
    for (Status each : Status.values()) {
      values.put(Option.spelling(each), files.getOrDefault(each, 0L));
    }
    values.put("waiting_requests", Request.waiting(copy.storage()).size());
    values.put(OPTIONS, remembered);
    return new TableStatus(values, files, remembered);
  }

  long count(Status status) {
    return files.getOrDefault(status, 0L);
  }
}
