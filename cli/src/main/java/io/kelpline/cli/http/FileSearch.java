package io.kelpline.cli.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterators;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.Outages;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.operate.History;
import io.kelpline.notifier.PathFilter;
import java.io.IOException;
import java.util.Locale;
import java.util.Optional;

/**
 * Answers "where is my file?": the history of that very path, or why it has none, and then the
 * paths that contain the text.
 *
 * @param budget the most records that one answer looks through
 */
record FileSearch(LedgerView ledger, FileStore store, PathFilter filter, int budget) {
  private static final int MOST_VERSIONS = 10;
  private static final int MOST_MATCHES = 50;

  ObjectNode json(String text, String after) {
    String path = text.startsWith("/") ? text : store.source().prefix() + text;
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    ArrayNode files = json.putArray("files");
    if (after.isEmpty()) {
      try (var versions = ledger.history(path)) {
        Iterators.limit(versions, MOST_VERSIONS)
            .forEachRemaining(record -> files.add(History.json(record)));
      }
      explain(path, json);
    }
    String wanted = text.toLowerCase(Locale.ROOT);
    String last = after;
    int checked = 0;
    try (var records = ledger.latestUnder("/", after)) {
      for (; checked < budget && files.size() < MOST_MATCHES && records.hasNext(); checked++) {
        FileRecord record = records.next();
        last = record.path();
        if (!last.equals(path) && last.toLowerCase(Locale.ROOT).contains(wanted)) {
          files.add(History.json(record));
        }
      }
      return json.put("checked", checked).put("next", records.hasNext() ? last : null);
    }
  }

  /** A {@code note} always matters; {@code if_none} only if no other path matches either. */
  private void explain(String path, ObjectNode json) {
    try {
      Optional<StoredFile> stored =
          store.source().contains(path) ? store.stat(path) : Optional.empty();
      Optional<FileRecord> known = ledger.latest(path);
      if (known.isEmpty()) {
        json.put(stored.isPresent() ? "note" : "if_none", History.whyAbsent(path, store, filter));
      } else if (stored.isPresent() && !stored.get().version().equals(known.get().version())) {
        json.put(
            "note",
            "The store has a newer version of %s, which has not been read yet.".formatted(path));
      }
    } catch (IOException e) {
      json.put("note", "The store could not be asked: %s.".formatted(Outages.describe(e)));
    }
  }
}
