package io.kelpline.cli.command;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import io.kelpline.checkpoint.Status;
import io.kelpline.cli.output.OutputFlag;
import io.kelpline.cli.output.Printer;
import io.kelpline.cli.process.Terminal;
import io.kelpline.cli.service.Tally;
import io.kelpline.core.options.Option;
import io.kelpline.tables.storage.IoCount;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;

/** What {@code --once} prints. */
record Summary(
    Tally tally, List<String> stillChanging, Map<String, String> unlistable, List<IoCounters> io) {
  void print(PrintWriter out, OutputFlag output) throws IOException {
    if (output.isForPeople()) {
      printForPeople(out, output);
      return;
    }
    ObjectNode summary = new ObjectMapper().createObjectNode();
    for (Status status : Status.values()) {
      summary.put(Option.spelling(status), tally.files(status));
    }
    summary.put("rows", tally.rows()).put("rescued_rows", tally.rescuedRows());
    stillChanging.forEach(summary.putArray("still_changing")::add);
    unlistable.keySet().forEach(summary.putArray("unlistable_folders")::add);
    ArrayNode counters = summary.putArray("io");
    for (IoCounters each : io) {
      IoCount total = each.total();
      counters
          .addObject()
          .put("purpose", Option.spelling(each.purpose()))
          .put("fs", each.fileSystem())
          .put("bytes_read", total.bytesRead())
          .put("reads", total.reads())
          .put("bytes_written", total.bytesWritten())
          .put("writes", total.writes());
    }
    try (Printer printer = output.open(out, Lists.newArrayList(summary.fieldNames()))) {
      printer.print(Lists.newArrayList(summary.elements()));
    }
  }

  private void printForPeople(PrintWriter out, OutputFlag output) throws IOException {
    var line =
        new StringBuilder(
            "Loaded %s with %s"
                .formatted(
                    BaseCommand.count(tally.files(Status.LOADED), "file"),
                    BaseCommand.count(tally.rows(), "row")));
    if (tally.rescuedRows() > 0) {
      line.append(" (%d with _rescued_data)".formatted(tally.rescuedRows()));
    }
    for (Status status : Status.values()) {
      if (status != Status.LOADED && tally.files(status) > 0) {
        line.append("; ").append(tally.files(status)).append(' ').append(Option.spelling(status));
      }
    }
    out.println(line.append('.'));
    stillChanging.forEach(
        path -> out.println("Still changing, so left for the next run: " + Terminal.plain(path)));
    unlistable.forEach(
        (folder, cause) ->
            out.println(Terminal.plain("Cannot list %s: %s.".formatted(folder, cause))));
    out.println();
    try (Printer printer =
        output.open(
            out, List.of("purpose", "fs", "bytes_read", "reads", "bytes_written", "writes"))) {
      for (IoCounters each : io) {
        IoCount total = each.total();
        printer.printValues(
            Option.spelling(each.purpose()),
            each.fileSystem(),
            total.bytesRead(),
            total.reads(),
            total.bytesWritten(),
            total.writes());
      }
    }
  }
}
