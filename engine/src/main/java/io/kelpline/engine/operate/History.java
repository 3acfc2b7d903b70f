package io.kelpline.engine.operate;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Times;
import io.kelpline.core.options.Option;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoredFile;
import io.kelpline.notifier.PathFilter;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** The file history as users see it: in {@code kelpline files}, in SQL and on the dashboard. */
public final class History {
  public static final String SCHEMA =
      "path STRING, status STRING, rows BIGINT, rescued_rows BIGINT, reason STRING, size BIGINT,"
          + " version STRING, table_version BIGINT, completed_at TIMESTAMP, published_at TIMESTAMP,"
          + " admitted_at TIMESTAMP, read_at TIMESTAMP, committed_at TIMESTAMP, gone_at TIMESTAMP";
  public static final List<String> COLUMNS =
      Splitter.on(", ").splitToList(SCHEMA.replaceAll(" [A-Z]+", ""));

  private History() {}

  public static ObjectNode json(FileRecord record) {
    Times times = record.times();
    return JsonNodeFactory.instance
        .objectNode()
        .put("path", record.path())
        .put("status", Option.spelling(record.status()))
        .put("rows", record.rows())
        .put("rescued_rows", record.rescuedRows())
        .put("reason", record.reason() == null ? null : record.reason().text())
        .put("size", record.size())
        .put("version", record.version())
        .put("table_version", record.tableVersion())
        .put("completed_at", times.completedAt().toString())
        .put("published_at", times.publishedAt().toString())
        .put("admitted_at", times.admittedAt().toString())
        .put("read_at", times.readAt().toString())
        .put("committed_at", times.committedAt().toString())
        .put("gone_at", Objects.toString(record.goneAt(), null));
  }

  /** Why the history has nothing of a path, as far as the store can tell. */
  public static String whyAbsent(String name, FileStore store, PathFilter filter)
      throws IOException {
    Location source = store.source();
    String path = name.startsWith("/") ? name : source.prefix() + name;
    if (!source.contains(path)) {
      return "%s is outside SOURCE, which is %s.".formatted(path, source);
    }
    Optional<StoredFile> file = store.stat(path);
    if (file.isEmpty()) {
      return "There is no file at %s, and none that the history remembers.".formatted(path);
    }
    if (!filter.accepts(path)) {
      return "%s never loads: it has a staging name (a part that starts with . or _, or an ending such as .tmp), or pathGlobFilter or exclude leaves it out."
          .formatted(path);
    }
    if (!filter.accepts(file.get())) {
      return "%s is older than modifiedAfter.".formatted(path);
    }
    if (file.get().completeness() == StoredFile.Completeness.PARTIAL) {
      return "%s has holes, and loads once they are written.".formatted(path);
    }
    return "%s is waiting. It last changed at %s, and loads when it is complete (see completion and quietPeriod) and a pipeline is running."
        .formatted(path, file.get().changedAt().truncatedTo(ChronoUnit.SECONDS));
  }
}
