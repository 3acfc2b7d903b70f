package io.kelpline.cli.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.cli.find.Sought;
import io.kelpline.cli.find.StoreSearch;
import io.kelpline.cli.find.Unrecorded;
import io.kelpline.core.pending.PendingFile;
import io.kelpline.core.pending.PendingFiles;
import io.kelpline.core.store.FileStore;
import io.kelpline.engine.identity.Lineage;
import io.kelpline.engine.operate.History;
import io.kelpline.engine.spec.PipelineSpec;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** The three answers to "where is my file?". They are apart, so that a slow one delays no other. */
final class FileSearch {
  private static final int MOST_VERSIONS = 10;
  private static final int MOST_MATCHES = 50;

  private final PipelineSpec spec;
  private final History history;
  private final LedgerView ledger;
  private final Sought sought;
  private final ObjectNode json = JsonNodeFactory.instance.objectNode();
  private final ArrayNode files = json.putArray("files");

  /** For one answer. */
  FileSearch(PipelineSpec spec, History history, String text) {
    this.spec = spec;
    this.history = history;
    ledger = history.ledger();
    sought = new Sought(text, spec.source());
  }

  /** See {@link FileAnswers#file}. */
  ObjectNode now(PendingFiles pending, List<String> also) {
    Set<String> paths = new LinkedHashSet<>(sought.paths());
    pending
        .under(spec.source().prefix())
        .map(PendingFile::path)
        .filter(sought::matches)
        .limit(MOST_MATCHES)
        .forEach(paths::add);
    paths.addAll(also);
    for (String path : paths) {
      // In this order, since a file is in the ledger before it ceases to be pending.
      Optional<PendingFile> waiting = pending.at(path);
      List<FileRecord> versions =
          Lineage.inHistory(
              ledger,
              path,
              all -> all.limit(sought.paths().contains(path) ? MOST_VERSIONS : 1).toList());
      waiting.filter(file -> !isOver(file, versions)).ifPresent(file -> add(Unrecorded.of(file)));
      versions.forEach(record -> files.add(row(history, record)));
    }
    sought.paths().forEach(json.putArray("meant")::add);
    return json;
  }

  /** What is pending may be known from a moment ago. */
  private static boolean isOver(PendingFile file, List<FileRecord> versions) {
    return versions.stream()
        .anyMatch(
            record ->
                record.version().equals(file.version())
                    && record.times().committedAt().isAfter(file.since()));
  }

  /** See {@link FileAnswers#search}. It reads {@code budget} records at most. */
  ObjectNode inHistory(String after, int budget) {
    String last = after;
    int checked = 0;
    try (var records = ledger.latestUnder(spec.source().prefix(), after)) {
      for (; checked < budget && files.size() < MOST_MATCHES && records.hasNext(); checked++) {
        FileRecord record = records.next();
        last = record.path();
        if (sought.matches(last)) {
          files.add(row(history, record));
        }
      }
      return json.put("checked", checked).put("next", records.hasNext() ? last : null);
    }
  }

  /** Its {@code if_none} is for when no answer has a file. */
  ObjectNode inStore(FileStore store) {
    StoreSearch.Result result = StoreSearch.of(sought, spec, store, ledger);
    result.files().forEach(this::add);
    return json.put("caveat", result.caveat().orElse(null))
        .put("if_none", sought.noMatch(result.answered()))
        .put("answered", result.answered());
  }

  /** A record as the page lists it. */
  static ObjectNode row(History history, FileRecord record) {
    ObjectNode row = history.json(record);
    history.commands(record).forEach(row.putArray("commands")::add);
    return row;
  }

  private void add(Unrecorded file) {
    files
        .addObject()
        .put("path", file.path())
        .put("version", file.version())
        .put("status", file.waits() ? "waiting" : "ignored")
        .put("reason", file.reason())
        .put("since", Objects.toString(file.since(), null));
  }
}
