package io.kelpline.ingest.sql;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.struct;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Maps;
import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.Content;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.checkpoint.Status;
import io.kelpline.engine.commit.TableCopy;
import io.kelpline.engine.identity.RecordRules;
import io.kelpline.engine.operate.AcceptedCounts;
import io.kelpline.engine.operate.Audit;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.Schemas;
import io.kelpline.tables.RowKeys;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.catalog.TablesInSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.expressions.Window;
import org.jspecify.annotations.Nullable;

/** Compares the ledger with the table. It changes nothing. */
public final class RowAudit {
  private static final long SOME_ROWS = -1;
  private static final long NO_ROWS = 0;

  private RowAudit() {}

  /**
   * Where the table has other rows than the ledger says, or than were accepted. Rows of files that
   * the ledger has forgotten, and other writers' rows, are no difference.
   *
   * @return the counts to accept so that none of these is a difference, with those accepted before
   */
  public static List<AcceptedCounts.Count> compare(
      SparkSession spark,
      PipelineSpec spec,
      TableCopy table,
      Path scratch,
      Consumer<Audit.Difference> report)
      throws IOException {
    LedgerView ledger = table.ledger();
    Map<RowSet, AcceptedCounts.Count> accepted =
        Maps.uniqueIndex(
            AcceptedCounts.standing(table.storage(), ledger), AcceptedCounts.Count::rowSet);
    TablesInSpark.rowsToQuery(spark, table.table(), table.version()).createOrReplaceTempView("t");
    LedgerRows.of(
            spark,
            ledger,
            scratch,
            "path STRING, version STRING, rows BIGINT, accepted BOOLEAN",
            record ->
                claims(ledger, record, spec.removesDeletedRows()).entrySet().stream()
                    .map(
                        claim ->
                            json(claim.getKey(), claim.getValue())
                                .put("accepted", accepted.containsKey(claim.getKey())))
                    .toList())
        .createOrReplaceTempView("claims");
    // Later files take the place of a merged file's rows, so it may have fewer.
    boolean merges = table.version().layout().keys().isPresent();
    Dataset<Row> doubtful =
        spark.sql(
            """
            SELECT path, version, expected, coalesce(actual, 0)
            FROM (SELECT path, version, CASE WHEN min(rows) < 0 THEN -1 ELSE max(rows) END AS expected,
                         any(accepted) AS accepted
                  FROM claims GROUP BY ALL)
            LEFT JOIN (SELECT _file_path AS path, _file_version AS version, count(*) AS actual
                       FROM t GROUP BY ALL) USING (path, version)
            WHERE CASE WHEN %b THEN expected >= 0 AND actual > expected
                       WHEN expected < 0 THEN actual IS NULL OR accepted
                       ELSE expected <> coalesce(actual, 0) END
            ORDER BY path, version"""
                .formatted(merges));
    List<AcceptedCounts.Count> counts = new ArrayList<>();
    for (Iterator<Row> rows = doubtful.toLocalIterator(); rows.hasNext(); ) {
      Row row = rows.next();
      long expected = row.getLong(2);
      var found =
          new AcceptedCounts.Count(
              row.getString(0), row.getString(1), row.getLong(3), expected == NO_ROWS);
      counts.add(found);
      AcceptedCounts.Count before = accepted.get(found.rowSet());
      if (!found.equals(before)) {
        report.accept(difference(expected, before, found));
      }
    }
    return counts;
  }

  /** Where a table with keys has several rows for one. It names their files, and no value. */
  public static void findRepeatedKeys(
      SparkSession spark, TableCopy table, Consumer<Audit.Difference> report) throws IOException {
    TableLayout layout = table.version().layout();
    List<String> keys = layout.keys().map(RowKeys::keys).orElse(List.of());
    if (keys.isEmpty()
        || !keys.stream().allMatch(key -> Schemas.column(layout.schema(), key).isPresent())) {
      return;
    }
    Dataset<Row> rows = TablesInSpark.rowsToQuery(spark, table.table(), table.version());
    // A format may have a column under another name than the files do.
    Column[] key =
        keys.stream()
            .map(
                name ->
                    layout
                        .schema()
                        .fieldIndex(Schemas.column(layout.schema(), name).orElseThrow().name()))
            .map(place -> col(QuotingUtils.quoteIdentifier(rows.columns()[place])))
            .toArray(Column[]::new);
    rows.select(struct(key).as("key"), coalesce(col(OwnColumns.FILE_PATH), lit("")).as("path"))
        .withColumn("rows", count("*").over(Window.partitionBy("key")))
        .where("rows > 1")
        .groupBy("path")
        .count()
        .orderBy("path")
        .toLocalIterator()
        .forEachRemaining(
            row ->
                report.accept(
                    new Audit.Difference(
                        row.getString(0),
                        "",
                        "%d of its rows share their key with another row, until a file brings that key again"
                            .formatted(row.getLong(1)))));
  }

  private static Audit.Difference difference(
      long expected, AcceptedCounts.@Nullable Count accepted, AcceptedCounts.Count found) {
    String truth =
        accepted != null && accepted.stray() == found.stray()
            ? "%d rows were accepted".formatted(accepted.rows())
            : "the ledger counts %s rows".formatted(expected == SOME_ROWS ? "some" : expected);
    return new Audit.Difference(
        found.path(), found.version(), "%s and the table has %d".formatted(truth, found.rows()));
  }

  /**
   * A version has no rows in the table unless some record's content claims them. Where deleted
   * files keep their rows, that record may be forgotten, under the name that the file had last.
   */
  private static Map<RowSet, Long> claims(
      LedgerView ledger, FileRecord record, boolean removesRows) {
    Map<RowSet, Long> claims = new HashMap<>();
    Content content = record.content();
    if (mustHaveNoRows(record) || (content == null && removesRows)) {
      claims.put(new RowSet(record.path(), record.version()), NO_ROWS);
    }
    if (content != null) {
      Map<RowSet, Long> loaded = loadedRows(ledger, record, content);
      content.rowSets().forEach(set -> claims.put(set, loaded.getOrDefault(set, SOME_ROWS)));
    }
    return claims;
  }

  private static boolean mustHaveNoRows(FileRecord record) {
    return record.status() == Status.FAILED
        || record.status() == Status.HELD
        || RecordRules.hasCause(record, Cause.UNLOADED)
        || RecordRules.hasCause(record, Cause.DISPLACED);
  }

  private static Map<RowSet, Long> loadedRows(
      LedgerView ledger, FileRecord holder, Content content) {
    var own = new RowSet(holder.path(), holder.version());
    boolean countsThem =
        content.rowSets().contains(own) || RecordRules.hasCause(holder, Cause.RENAMED_FROM);
    if (content.rowSets().size() == 1 && holder.status() == Status.LOADED && countsThem) {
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

  private static ObjectNode json(RowSet set, long rows) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("path", set.path())
        .put("version", set.version())
        .put("rows", rows);
  }
}
