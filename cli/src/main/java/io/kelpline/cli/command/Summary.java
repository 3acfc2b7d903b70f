package io.kelpline.cli.command;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.kelpline.cli.output.OutputFlag;
import io.kelpline.cli.output.Printer;
import io.kelpline.cli.process.Exit;
import io.kelpline.cli.service.Outcome;
import io.kelpline.cli.service.Tally;
import io.kelpline.core.Terminal;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.ShellWord;
import io.kelpline.engine.Effect;
import io.kelpline.tables.storage.IoCount;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What {@code --once} prints.
 *
 * @param refused a sentence for each folder that gets no table
 * @param isLone there is one outcome, which has no name and no problem
 */
record Summary(List<Outcome> outcomes, List<String> refused, boolean isLone) {
  private record Traffic(IoCounters.Purpose purpose, String fileSystem) {}

  int exitCode() {
    if (outcomes.stream().anyMatch(each -> each.problem().isPresent())) {
      return Exit.COULD_NOT_RUN;
    }
    return !refused.isEmpty() || outcomes.stream().anyMatch(Outcome::needsALook)
        ? Exit.NEEDS_A_LOOK
        : Exit.DONE;
  }

  void print(PrintWriter out, OutputFlag output) throws IOException {
    if (output.isForPeople()) {
      printForPeople(out, output);
      return;
    }
    List<String> fields = Lists.newArrayList(json(refusal("")).fieldNames());
    try (Printer printer = output.open(out, fields)) {
      for (Outcome each : Iterables.concat(outcomes, Lists.transform(refused, Summary::refusal))) {
        printer.print(Lists.newArrayList(json(each).elements()));
      }
    }
  }

  private static Outcome refusal(String sentence) {
    return Outcome.failed("", sentence, new Tally());
  }

  private ObjectNode json(Outcome outcome) {
    ObjectNode summary = JsonNodeFactory.instance.objectNode();
    if (!isLone) {
      summary.put("pipeline", outcome.pipeline()).put("problem", outcome.problem().orElse(null));
    }
    Tally tally = outcome.tally();
    for (Effect effect : Effect.values()) {
      summary.put(Option.spelling(effect), tally.files(effect));
    }
    // As in the history and the metrics, these two count the files of their finer kinds as well.
    summary
        .put("loaded", tally.loaded())
        .put("unchanged", tally.files(Effect.UNCHANGED) + tally.files(Effect.MOVED));
    summary.put("held_in_all", outcome.allHeld());
    summary.put("rows", tally.rows()).put("rescued_rows", tally.rescuedRows());
    outcome.stillChanging().forEach(summary.putArray("still_changing")::add);
    outcome.unlistable().keySet().forEach(summary.putArray("unlistable_folders")::add);
    ArrayNode counters = summary.putArray("io");
    traffic(List.of(outcome))
        .forEach(
            (kind, total) ->
                counters
                    .addObject()
                    .put("purpose", Option.spelling(kind.purpose()))
                    .put("fs", kind.fileSystem())
                    .put("bytes_read", total.bytesRead())
                    .put("reads", total.reads())
                    .put("bytes_written", total.bytesWritten())
                    .put("writes", total.writes()));
    return summary;
  }

  /** Counters that pipelines share count once. */
  private static Map<Traffic, IoCount> traffic(List<Outcome> outcomes) {
    return outcomes.stream()
        .flatMap(outcome -> outcome.io().stream())
        .distinct()
        .collect(
            Collectors.toMap(
                each -> new Traffic(each.purpose(), each.fileSystem()),
                IoCounters::total,
                IoCount::plus,
                LinkedHashMap::new));
  }

  private void printForPeople(PrintWriter out, OutputFlag output) throws IOException {
    for (Outcome outcome : outcomes) {
      String label = isLone ? "" : outcome.pipeline() + ": ";
      sentences(outcome).forEach(sentence -> out.println(Terminal.plain(label + sentence)));
    }
    refused.forEach(sentence -> out.println(Terminal.plain(sentence)));
    if (outcomes.isEmpty()) {
      out.println(
          "No table was loaded: SOURCE has no folder that can have one, or all are suspended.");
      return;
    }
    out.println();
    try (Printer printer =
        output.open(
            out, List.of("purpose", "fs", "bytes_read", "reads", "bytes_written", "writes"))) {
      for (Map.Entry<Traffic, IoCount> each : traffic(outcomes).entrySet()) {
        IoCount total = each.getValue();
        printer.printValues(
            Option.spelling(each.getKey().purpose()),
            each.getKey().fileSystem(),
            total.bytesRead(),
            total.reads(),
            total.bytesWritten(),
            total.writes());
      }
    }
  }

  private static List<String> sentences(Outcome outcome) {
    List<String> sentences = new ArrayList<>();
    if (outcome.problem().isEmpty() || outcome.tally().allFiles() > 0) {
      sentences.add(outcome.tally().inWords() + ".");
    }
    outcome.problem().ifPresent(problem -> sentences.add("Stopped. " + problem));
    if (outcome.allHeld() > 0) {
      sentences.add(
          "Held in all: %s. `%s` says why, and `%s` or `%s` loads them."
              .formatted(
                  Terminal.count(outcome.allHeld(), "file"),
                  ShellWord.command("files", outcome.arguments(), "--status", "held"),
                  ShellWord.command("retry", outcome.arguments(), "--as", "append"),
                  ShellWord.command("retry", outcome.arguments(), "--as", "replace")));
    }
    outcome
        .stillChanging()
        .forEach(path -> sentences.add("Still changing, so left for the next run: " + path));
    outcome
        .unlistable()
        .forEach((folder, cause) -> sentences.add("Cannot list %s: %s.".formatted(folder, cause)));
    return sentences;
  }
}
