package io.kelpline.engine.operate;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import io.kelpline.checkpoint.Content;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.checkpoint.Status;
import io.kelpline.core.Outages;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.commit.TableCopy;
import io.kelpline.engine.reconcile.Walk;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.ingest.batch.Deletions;
import io.kelpline.ingest.batch.Known;
import io.kelpline.notifier.Completion;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Compares the store with the ledger, and the ledger with the table. It changes nothing. */
public final class Audit {
  private static final long SOME_ROWS = -1;
  private static final long NO_ROWS = 0;

  /** One disagreement. */
  public record Difference(String path, String version, String problem) {}

  private Audit() {}

  /**
   * Where the store and the ledger differ, up to a number of each kind.
   *
   * @param unknown complete files that the ledger has not dealt with
   * @param unremoved with {@code onDelete=remove}, deleted files that still have their rows
   */
  public record StoreDifferences(List<StoredFile> unknown, List<FileRecord> unremoved) {}

  public static StoreDifferences compareStore(
      FileStore store, PipelineSpec spec, LedgerView ledger, Outages outages, int most)
      throws IOException, InterruptedException {
    Set<StoredFile> unknown = new LinkedHashSet<>();
    Consumer<Notice> collect =
        notice -> {
          if (notice instanceof Notice.File complete && !complete.growing()) {
            unknown.add(complete.file());
          }
        };
    var completion =
        new Completion(store, spec.options(), Notice.FoundBy.SCAN, Clock.systemUTC(), collect);
    BloomFilter<CharSequence> listed =
        BloomFilter.create(
            Funnels.unencodedCharsFunnel(),
            removesRows(spec) ? ledger.approximateRecords() + 10_000 : 1,
            1e-6);
    Walk.Visitor compare =
        file -> {
          listed.put(file.path());
          if (unknown.size() < most && !isKnown(ledger, file)) {
            completion.offer(file);
          }
        };
    new Walk(store, spec.filter(), outages, compare).all();
    var unused = completion.finish();
    List<FileRecord> unremoved = new ArrayList<>();
    if (removesRows(spec) && !Deletions.isEmpty(store)) {
      try (var records = ledger.latestUnder(store.source().prefix(), "")) {
        while (records.hasNext() && unremoved.size() < most) {
          FileRecord latest = records.next();
          if (!listed.mightContain(latest.path()) && isUnremoved(store, ledger, latest.path())) {
            unremoved.add(latest);
          }
        }
      }
    }
    return new StoreDifferences(List.copyOf(unknown), unremoved);
  }

  private static boolean removesRows(PipelineSpec spec) {
    return spec.options().get(IngestOptions.ON_DELETE) == IngestOptions.OnDelete.REMOVE;
  }

  /** Whether a loaded file is gone from the store, and the ledger has not noticed. */
  public static boolean isUnremoved(FileStore store, LedgerView ledger, String path)
      throws IOException {
    return ledger
            .latest(path)
            .filter(latest -> latest.goneAt() == null)
            .flatMap(latest -> Known.contentAt(ledger, latest))
            .isPresent()
        && Known.isGone(store, path);
  }

  public static boolean isKnown(LedgerView ledger, StoredFile file) {
    return ledger
            .latest(file.path())
            .filter(latest -> Known.settles(latest, file.version()))
            .isPresent()
        || ledger
            .holderOf(file.origin())
            .filter(linked -> linked.version().equals(file.version()))
            .isPresent();
  }

  /**
   * Where the table has other rows than the ledger says. Rows of files that the ledger has
   * forgotten, and other writers' rows, are no difference.
   */
  public static void compareRows(
      SparkSession spark,
      PipelineSpec spec,
      TableCopy table,
      Path scratch,
      Consumer<Difference> report)
      throws IOException {
    LedgerView ledger = table.ledger();
    table.log().rows(spark, table.version()).createOrReplaceTempView("t");
    History.dataset(
            spark,
            ledger,
            scratch,
            "path STRING, version STRING, rows BIGINT",
            record -> claims(ledger, record, removesRows(spec)))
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
                    new Difference(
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
