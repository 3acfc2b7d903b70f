package io.kelpline.cli.command;

import com.google.common.collect.Iterators;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.Status;
import io.kelpline.cli.output.Printer;
import io.kelpline.cli.process.Exit;
import io.kelpline.cli.process.Terminal;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.engine.commit.Settings;
import io.kelpline.engine.commit.StoredOptions;
import io.kelpline.engine.commit.TableCopy;
import io.kelpline.engine.operate.Request;
import io.kelpline.formats.Format;
import java.io.IOException;
import java.time.Instant;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

/** A table's pipeline at a glance. */
@Command(
    name = "status",
    description =
        "Sums up a table's pipeline: its source, last commit, files by status and options.")
public final class StatusCommand extends TableCommand {
  @Override
  int run(TableCopy copy, Options options, ScratchFolder scratch) throws IOException {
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
    // A held version stays held when its path is written again.
    try (var held = ledger.held()) {
      files.put(Status.HELD, (long) Iterators.size(held));
    }
    Map<String, @Nullable Object> status = new LinkedHashMap<>();
    status.put("table", copy.table());
    status.put("source", copy.source());
    status.put(
        "format",
        ledger.setting(Settings.FORMAT).map(Format::valueOf).map(Option::spelling).orElse(null));
    status.put("table_version", copy.version().number());
    status.put("data_files", copy.version().countFiles());
    status.put("last_file_at", lastCommit);
    for (Status each : Status.values()) {
      status.put(Option.spelling(each), files.getOrDefault(each, 0L));
    }
    status.put("waiting_requests", Request.waiting(copy.storage()).size());
    Map<String, String> remembered = StoredOptions.read(copy.storage()).orElse(Map.of());
    if (output.isForPeople()) {
      status.forEach((name, value) -> printLine(name, Objects.toString(value, "none yet")));
      remembered.forEach((name, value) -> printLine("option", name + "=" + value));
    } else {
      status.put("options", remembered);
      try (Printer printer = output.open(out(), List.copyOf(status.keySet()))) {
        printer.printValues(status.values().toArray());
      }
    }
    return Exit.DONE;
  }

  private void printLine(String name, String value) {
    out().printf("%-17s %s%n", name, Terminal.plain(value));
  }
}
