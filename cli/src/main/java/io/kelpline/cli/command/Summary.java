package io.kelpline.cli.command;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import io.kelpline.cli.output.OutputFlag;
import io.kelpline.cli.output.Printer;
import io.kelpline.cli.process.Terminal;
import io.kelpline.cli.service.Tally;
import io.kelpline.core.options.Option;
import io.kelpline.engine.Effect;
import io.kelpline.tables.storage.IoCount;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;

/**
 * What {@code --once} prints.
 *
 * @param allHeld the files that are held now, also by earlier runs
 */
record Summary(
    Tally tally,
    long allHeld,
    List<String> stillChanging,
    Map<String, String> unlistable,
    List<IoCounters> io) {
  void print(PrintWriter out, OutputFlag output) throws IOException {
    if (output.isForPeople()) {
      printForPeople(out, output);
      return;
    }
    ObjectNode summary = new ObjectMapper().createObjectNode();
    for (Effect effect : Effect.values()) {
      summary.put(Option.spelling(effect), tally.files(effect));
    }
    // As in the history and the metrics, these two count the files of their finer kinds as well.
    summary
        .put("loaded", tally.loaded())
        .put("unchanged", tally.files(Effect.UNCHANGED) + tally.files(Effect.MOVED));
    summary.put("held_in_all", allHeld);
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
    out.println(tally.inWords() + ".");
    if (allHeld > 0) {
      out.printf(
          "Held in all: %s. `kelpline files TABLE --status held` says why, and `kelpline retry TABLE --as append` or `--as replace` loads them.%n",
          Terminal.count(allHeld, "file"));
    }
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
