package io.kelpline.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.BaseEncoding;
import io.kelpline.tables.catalog.TablesInSpark;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Properties;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files whose values reach the table in columns, or through a second thread. */
class LargeShapesTest {
  private static final String NESTED =
      """
      SELECT n AS id, 'kind ' || n % 7 AS kind, md5(n::VARCHAR) AS unique_text, n % 2 = 0 AS even,
        (n / 8)::DECIMAL(9, 2) AS price, make_timestamp(n * 1000003) AS at, (n % 100)::SMALLINT AS small,
        CASE WHEN n % 11 > 0 THEN {'x': CASE WHEN n % 3 > 0 THEN n / 4 END, 'tags': ['a', NULL, 'b' || n % 5][:n % 4]} END AS o,
        [{'q': [i, n][:i]} FOR i IN range(n % 3)] AS items, MAP {'k' || n % 3: n, 'other': NULL} AS m
      FROM range(45000) rows(n)""";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "PARQUET_VERSION V1, ROW_GROUP_SIZE 20480",
        "PARQUET_VERSION V2, COMPRESSION zstd"
      })
  void nestedParquetGivesTheRowsThatSparkReadsInIt(String how) throws IOException, SQLException {
    Path file = nestedParquet(how);
    Rig rig = Rig.inFolder(folder).with("schemaHints", "o.more STRING, small BIGINT");
    rig.zone.put("nested.parquet", Files.readAllBytes(file));
    String summary = summaryOf("id, kind, unique_text, even, price, at, small, o, items, m");

    assertThat(rig.once()).containsExactly("nested.parquet loaded");
    assertThat(rig.sql(summary + "t")).isEqualTo(rig.sql(summary + "parquet.`" + file + ".v1`"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"delta", "iceberg"})
  void aTransformIntoManyPartitionsGivesTheRowsThatSparkComputes(String format)
      throws IOException, SQLException {
    Path file = nestedParquet("ROW_GROUP_SIZE 20480");
    // It drops single rows and whole batches, and its long texts end a batch early.
    String query =
        """
        SELECT id AS n, kind, kind AS again, small % 3 AS third, price, o, m, size(items) AS count,
          repeat(unique_text, IF(id < 3000, 100, 1)) AS long_text
        FROM (SELECT *, assert_true(even IS NOT NULL) AS unused FROM source)
        WHERE id > 30000 OR (id < 20000 AND id % 5 > 0)""";
    Rig rig =
        Rig.inFolder(folder)
            .with("tableFormat", format)
            .with("transform", query)
            .with("partitionBy", "kind, third");
    rig.zone.put("nested.parquet", Files.readAllBytes(file));
    String summary = summaryOf("n, kind, again, third, price, o, m, count, long_text");
    String expected = query.replace("source", "parquet.`" + file + ".v1`");

    assertThat(rig.once()).containsExactly("nested.parquet loaded");
    TablesInSpark.rows(Shared.spark(), rig.table, rig.version()).createOrReplaceTempView("shaped");
    assertThat(rig.sql(summary + "shaped")).isEqualTo(rig.sql(summary + "(" + expected + ")"));
    assertThat(rig.files()).hasSize(7 * 3);
  }

  private static String summaryOf(String columns) {
    return "SELECT count(*), bit_xor(xxhash64(to_json(struct(%s)))) FROM ".formatted(columns);
  }

  /** With a copy that Spark can read, whose name ends with .v1. */
  private Path nestedParquet(String how) throws SQLException {
    Path file = folder.resolve("nested.parquet");
    var offline = new Properties();
    offline.setProperty("autoinstall_known_extensions", "false");
    try (var duck = DriverManager.getConnection("jdbc:duckdb:", offline);
        var copy = duck.createStatement()) {
      copy.execute("COPY (%s) TO '%s' (FORMAT parquet, %s)".formatted(NESTED, file, how));
      copy.execute("COPY (%s) TO '%s.v1' (FORMAT parquet)".formatted(NESTED, file));
    }
    return file;
  }

  @Test
  void aFileThatCannotBeSplitLandsInOrderOrLeavesNothing() throws IOException {
    var bytes = new ByteArrayOutputStream();
    var random = new Random(1);
    byte[] noise = new byte[120];
    try (var out = new GZIPOutputStream(bytes)) {
      for (int id = 0; id < 40_000; id++) {
        random.nextBytes(noise);
        String text = BaseEncoding.base64().encode(noise) + " ".repeat(600);
        // A trailing comma sends a row the long way, between those that come in columns.
        out.write(
            "{\"id\":%d,\"text\":\"%s\"%s}\n"
                .formatted(id, text, id % 999 == 0 ? "," : "")
                .getBytes(UTF_8));
      }
    }
    Rig rig = Rig.inFolder(folder);
    rig.zone.put("whole.json.gz", bytes.toByteArray());
    rig.zone.put("cut.json.gz", Arrays.copyOf(bytes.toByteArray(), bytes.size() - 9));

    assertThat(rig.once()).containsExactlyInAnyOrder("whole.json.gz loaded", "cut.json.gz failed");

    assertThat(rig.tableIds()).isEqualTo(IntStream.range(0, 40_000).boxed().toList());
    assertThat(rig.dataFilesOnDisk()).isEqualTo(1);
  }
}
