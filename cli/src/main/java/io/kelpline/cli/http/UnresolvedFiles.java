package io.kelpline.cli.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterators;
import io.kelpline.checkpoint.Unresolved;
import io.kelpline.core.options.ShellWord;
import io.kelpline.engine.operate.History;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Held files, and those that failed or were skipped unasked.
 *
 * @param most how many of each of the two are listed
 */
record UnresolvedFiles(History history, int most) {
  ObjectNode json() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    ArrayNode files = json.putArray("files");
    try (var held = history.ledger().held()) {
      Iterators.limit(held, most)
          .forEachRemaining(record -> files.add(FileSearch.row(history, record)));
    }
    history
        .ledger()
        .awaitingRetry(most)
        .forEach(record -> files.add(FileSearch.row(history, record)));
    return json.put(
        "note", note(history.ledger().unresolved(), files.size(), json.putArray("commands")));
  }

  private String note(Unresolved now, int listed, ArrayNode commands) {
    long all = now.held() + now.failed() + now.skipped();
    if (all == 0) {
      return "None.";
    }
    List<String> sentences = new ArrayList<>();
    sentences.add(
        String.format(
            Locale.ROOT,
            "%,d held, %,d failed and %,d skipped.",
            now.held(),
            now.failed(),
            now.skipped()));
    if (all > Math.min(now.held(), most) + Math.min(now.failed() + now.skipped(), most)) {
      sentences.add(
          String.format(
              Locale.ROOT,
              "These are %,d of the %,d; `%s` lists them all, and those of the past.",
              listed,
              all,
              command(commands, "files", "--status", "held,failed,skipped")));
    }
    if (now.held() > 0) {
      sentences.add(
          "To decide for all held files at once, `%s` adds their rows and `%s` puts them in place of the earlier ones."
              .formatted(
                  command(commands, "retry", "--as", "append"),
                  command(commands, "retry", "--as", "replace")));
    }
    if (all > now.held()) {
      sentences.add(
          "Once a cause is mended, `%s` reads the failed and skipped files again."
              .formatted(command(commands, "retry")));
    }
    return String.join(" ", sentences);
  }

  private String command(ArrayNode all, String name, String... more) {
    String command = ShellWord.command(name, history.advice().table(), more);
    all.add(command);
    return command;
  }
}
