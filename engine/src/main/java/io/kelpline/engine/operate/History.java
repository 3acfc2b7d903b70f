package io.kelpline.engine.operate;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.Reason;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.checkpoint.Status;
import io.kelpline.checkpoint.Times;
import io.kelpline.core.options.Option;
import io.kelpline.engine.identity.Lineage;
import io.kelpline.engine.identity.RecordRules;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The file history as users see it: in {@code kelpline files}, in SQL and on the dashboard. */
public record History(LedgerView ledger, Advice advice) {
  public static final String SCHEMA =
      "path STRING, status STRING, rows BIGINT, rescued_rows BIGINT, reason STRING, size BIGINT,"
          + " version STRING, table_version BIGINT, completed_at TIMESTAMP, published_at TIMESTAMP,"
          + " admitted_at TIMESTAMP, read_at TIMESTAMP, committed_at TIMESTAMP, gone_at TIMESTAMP,"
          + " rows_path STRING";
  public static final List<String> COLUMNS =
      Splitter.on(", ").splitToList(SCHEMA.replaceAll(" [A-Z]+", ""));

  /** Where a version's rows came into the table. Either is null if that is no longer known. */
  private record Rows(@Nullable String path, @Nullable Long tableVersion) {}

  public ObjectNode json(FileRecord record) {
    Times times = record.times();
    Rows rows = rowsOf(record);
    return JsonNodeFactory.instance
        .objectNode()
        .put("path", record.path())
        .put("status", Option.spelling(record.status()))
        .put("rows", record.rows())
        .put("rescued_rows", record.rescuedRows())
        .put("reason", reason(record, advice, rows))
        .put("size", record.size())
        .put("version", record.version())
        .put("table_version", rows.tableVersion())
        .put("completed_at", times.completedAt().toString())
        .put("published_at", times.publishedAt().toString())
        .put("admitted_at", times.admittedAt().toString())
        .put("read_at", times.readAt().toString())
        .put("committed_at", times.committedAt().toString())
        .put("gone_at", Objects.toString(record.goneAt(), null))
        .put("rows_path", rows.path());
  }

  private static @Nullable String reason(FileRecord record, Advice advice, Rows rows) {
    String reason = reason(record, advice);
    return rows.path() == null || rows.path().equals(record.path())
        ? reason
        : "%s; its rows have the _file_path %s".formatted(reason, rows.path());
  }

  /** Null only for a plain load. */
  public static @Nullable String reason(FileRecord record, Advice advice) {
    if (record.reason() != null) {
      return advice.complete(record.reason().text(), record.path());
    }
    if (record.status() == Status.EMPTY) {
      return record.size() == 0 ? "it has 0 bytes" : "it was read whole, and holds no row";
    }
    return null;
  }

  /** The commands that a record's reason suggests. */
  public List<String> commands(FileRecord record) {
    Reason reason = record.reason();
    return reason == null ? List.of() : advice.commandsIn(reason.text(), record.path());
  }

  private Rows rowsOf(FileRecord record) {
    if (record.status() != Status.LOADED) {
      return new Rows(null, record.tableVersion());
    }
    if (!RecordRules.hasCause(record, Cause.RENAMED_FROM)) {
      return new Rows(record.path(), record.tableVersion());
    }
    return rowsOfRenamed(record)
        .map(rows -> new Rows(rows.path(), Lineage.lastWritten(ledger, rows).orElse(null)))
        .orElse(new Rows(null, null));
  }

  /** Once it has been touched or has grown, a later record of its name stands for them. */
  private Optional<RowSet> rowsOfRenamed(FileRecord record) {
    if (RecordRules.hasRows(record)) {
      return RecordRules.rowSets(record).stream().reduce((earlier, later) -> later);
    }
    return Lineage.holdersAt(ledger, record.path()).stream()
        .flatMap(holder -> RecordRules.rowSets(holder).stream())
        .filter(rows -> rows.version().equals(record.version()))
        .findFirst();
  }
}
