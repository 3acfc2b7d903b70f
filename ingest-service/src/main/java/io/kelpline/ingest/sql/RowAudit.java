package io.kelpline.ingest.sql;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kelpline.checkpoint.Content;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.checkpoint.Status;
import io.kelpline.engine.commit.TableCopy;
import io.kelpline.engine.operate.Audit;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.tables.catalog.Tables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Compares the ledger with the table. It changes nothing. */
public final class RowAudit {
  private static final long SOME_ROWS = -1;
  private static final long NO_ROWS = 0;

  private RowAudit() {}

  /**
   * Where the table has other rows than the ledger says. Rows of files that the ledger has
   * forgotten, and other writers' rows, are no difference.
   */
  public static void compare(
      SparkSession spark,
      PipelineSpec spec,
      TableCopy table,
      Path scratch,
      Consumer<Audit.Difference> report)
      throws IOException {
    LedgerView ledger = table.ledger();
    Tables.rows(spark, table.table(), table.version()).createOrReplaceTempView("t");
    LedgerRows.of(
            spark,
            ledger,
            scratch,
            "path STRING, version STRING, rows BIGINT",
            record -> claims(ledger, record, spec.removesDeletedRows()))
        .createOrReplaceTempView("claims");
    Dataset<Row> differences =
        spark.sql(
            """
            SELECT path, version, expected, coalesce(actual, 0)
            FROM (SELECT path, version, CASE WHEN min(rows) < 0 THEN -1 ELSE max(rows) END AS expected
                  FROM claims GROUP BY ALL)
            LEFT JOIN (SELECT _file_path AS path, _file_version AS version, count(*) AS actual
                       FROM t GROUP BY ALL) USING (path, version)
            WHERE CASE WHEN expected < 0 THEN actual IS NULL ELSE expected <> coalesce(actual, 0) END
            ORDER BY path, version""");
    differences
        .toLocalIterator()
        .forEachRemaining(
            row ->
                report.accept(
                    new Audit.Difference(
                        row.getString(0),
                        row.getString(1),
                        "the ledger counts %s rows and the table has %d"
                            .formatted(
                                row.getLong(2) == SOME_ROWS ? "some" : row.getLong(2),
                                row.getLong(3)))));
  }

  /**
   * A version has no rows in the table unless some record's content claims them. Where deleted
   * files keep their rows, that record may be forgotten, under the name that the file had last.
   */
  private static List<ObjectNode> claims(
      LedgerView ledger, FileRecord record, boolean removesRows) {
    List<ObjectNode> claims = new ArrayList<>();
    Content content = record.content();
    if (content != null) {
      Map<RowSet, Long> loaded = loadedRows(ledger, record, content);
      content.rowSets().forEach(set -> claims.add(claim(set, loaded.getOrDefault(set, SOME_ROWS))));
    } else if (removesRows || record.status() == Status.FAILED) {
      claims.add(claim(new RowSet(record.path(), record.version()), NO_ROWS));
    }
    return claims;
  }

  private static Map<RowSet, Long> loadedRows(
      LedgerView ledger, FileRecord holder, Content content) {
    if (content.rowSets().size() == 1 && holder.status() == Status.LOADED) {
      return Map.of(content.rowSets().get(0), holder.rows());
    }
    Map<RowSet, Long> rows = new HashMap<>();
    for (String path : content.rowSets().stream().map(RowSet::path).distinct().toList()) {
      try (var history = ledger.history(path)) {
        history.forEachRemaining(
            record -> {
              if (record.status() == Status.LOADED) {
                rows.putIfAbsent(new RowSet(path, record.version()), record.rows());
              }
            });
      }
    }
    return rows;
  }

  private static ObjectNode claim(RowSet set, long rows) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("path", set.path())
        .put("version", set.version())
        .put("rows", rows);
  }
}
