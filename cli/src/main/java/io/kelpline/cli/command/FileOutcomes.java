package io.kelpline.cli.command;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Streams;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.Status;
import io.kelpline.cli.output.Printer;
import io.kelpline.core.options.Option;
import io.kelpline.engine.operate.Advice;
import io.kelpline.engine.operate.History;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What became of a request's files. It goes by the ledger, which tells the same however many
 * drivers had a hand in the request.
 */
final class FileOutcomes {
  static final List<String> COLUMNS = List.of("path", "status", "rows", "reason");

  private record Version(String path, String version) {}

  private final Map<Version, Boolean> possible = new LinkedHashMap<>();
  private final Multiset<Status> statuses = EnumMultiset.create(Status.class);
  private long rows;
  private long gone;

  void expect(FileRecord record, boolean isPossible) {
    possible.put(new Version(record.path(), record.version()), isPossible);
  }

  boolean anyIsPossible() {
    return possible.containsValue(true);
  }

  /** Prints and counts them, as a ledger from after the request has them. */
  void print(History history, Printer printer) {
    possible.forEach(
        (file, wasPossible) ->
            newest(history.ledger(), file)
                .ifPresent(record -> print(record, wasPossible, history.advice(), printer)));
  }

  private void print(FileRecord record, boolean wasPossible, Advice advice, Printer printer) {
    String why = History.reason(record, advice);
    if (wasPossible) {
      statuses.add(record.status());
      rows += record.status() == Status.LOADED ? record.rows() : 0;
    } else {
      gone++;
    }
    printer.printValues(
        record.path(),
        Option.spelling(record.status()),
        record.rows(),
        wasPossible ? why : "left as it was: that version is gone");
  }

  private static Optional<FileRecord> newest(LedgerView ledger, Version file) {
    try (var history = ledger.history(file.path())) {
      return Streams.stream(history)
          .filter(record -> record.version().equals(file.version()))
          .findFirst();
    }
  }

  String summary() {
    var line =
        new StringBuilder(
            "Loaded %s with %s"
                .formatted(
                    BaseCommand.count(statuses.count(Status.LOADED), "file"),
                    BaseCommand.count(rows, "row")));
    for (Status status : statuses.elementSet()) {
      if (status != Status.LOADED) {
        line.append("; ")
            .append(statuses.count(status))
            .append(' ')
            .append(Option.spelling(status));
      }
    }
    return line + (gone == 0 ? "." : "; " + gone + " no longer in the store.");
  }

  boolean needALook() {
    return statuses.contains(Status.FAILED) || statuses.contains(Status.HELD);
  }
}
