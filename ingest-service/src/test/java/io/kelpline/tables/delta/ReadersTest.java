package io.kelpline.tables.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kelpline.ingest.Shared;
import io.kelpline.tables.ReaderCase;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Tables that the pipeline loaded have the same rows in polars, DuckDB and Spark. */
class ReadersTest {
  // dev/test always sets it, so there a missing polars is a failure.
  private static final @Nullable String PYTHON = System.getenv("KELPLINE_POLARS_PYTHON");

  private static final String LIVE_FILES =
      """
      WITH log AS (FROM read_json(?, columns = {add: 'JSON', remove: 'JSON'}))
      SELECT log.add FROM log
      WHERE log.add IS NOT NULL AND (log.add ->> 'path') NOT IN (SELECT log.remove ->> 'path' FROM log WHERE log.remove IS NOT NULL)
      """;

  private static final ReaderCase MAPPED =
      ReaderCase.ofJson(
          "mapped",
          Map.of("columnMapping", "true"),
          """
          {"Order ID":1,"o":{"a b":"c"}}
          """);

  private static final ReaderCase LONG_PARTITION =
      ReaderCase.ofJson(
          "long-partition",
          Map.of("partitionBy", "p"),
          "{\"id\":1,\"p\":\"short\"}\n{\"id\":2,\"p\":\"%s\"}\n".formatted("x".repeat(300)));

  @TempDir static Path folder;
  private static JsonNode readByPolars = MissingNode.getInstance();

  @BeforeAll
  static void loadEveryTableAndRunPolarsOnce() throws Exception {
    List<ReaderCase> cases = new ArrayList<>(ReaderCase.PLAIN);
    cases.addAll(List.of(MAPPED, LONG_PARTITION));
    for (ReaderCase each : cases) {
      each.load(folder, Map.of());
    }
    if (PYTHON == null) {
      System.out.println("SKIPPED (no KELPLINE_POLARS_PYTHON): " + ReadersTest.class.getName());
    } else {
      readByPolars = ReaderCase.readBy(PYTHON, "delta/read_with_polars.py", cases, folder);
    }
  }

  private static JsonNode polars(ReaderCase table) {
    return PYTHON == null ? abort("No polars") : readByPolars.required(table.tableIn(folder));
  }

  @ParameterizedTest
  @FieldSource("io.kelpline.tables.ReaderCase#PLAIN")
  void polarsReads(ReaderCase table) throws IOException {
    JsonNode result = polars(table);

    assertThat(result.path("error").asText()).isEmpty();
    table.assertRows(result.required("rows"));
  }

  /** This is why column mapping is not the default. */
  @Test
  void polarsRefusesAMappedTableThatSparkReads() throws IOException {
    sparkReads(MAPPED);

    assertThat(polars(MAPPED).path("error").asText())
        .containsPattern("column ?Mapping|reader version is 2");
  }

  /** polars takes partition values from the names of folders. */
  @Test
  void polarsFailsRatherThanReturnAPartitionValueThatWasCut() throws IOException {
    sparkReads(LONG_PARTITION);

    assertThat(polars(LONG_PARTITION).path("error").asText()).contains("Hive schema");
  }

  @ParameterizedTest
  @FieldSource("io.kelpline.tables.ReaderCase#PLAIN")
  void sparkReads(ReaderCase table) throws IOException {
    table.assertRows(
        ReaderCase.parse(
            Shared.spark()
                .read()
                .format("delta")
                .load(table.tableIn(folder))
                .toJSON()
                .collectAsList()));
  }

  /** Without its delta extension, which it would download: it replays the log in SQL. */
  @ParameterizedTest
  @FieldSource("io.kelpline.tables.ReaderCase#PLAIN")
  void duckDbReadsTheLiveFiles(ReaderCase table) throws IOException, SQLException {
    var offline = new Properties();
    offline.setProperty("autoinstall_known_extensions", "false");
    List<JsonNode> rows = new ArrayList<>();
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:", offline)) {
      for (JsonNode add : query(duck, LIVE_FILES, table.tableIn(folder) + "/_delta_log/*.json")) {
        String file =
            table.tableIn(folder) + "/" + URI.create(add.required("path").asText()).getPath();
        for (JsonNode row :
            query(
                duck,
                "SELECT to_json(f) FROM read_parquet(?, hive_partitioning = false) f",
                file)) {
          rows.add(((ObjectNode) row).setAll((ObjectNode) add.required("partitionValues")));
        }
      }
    }
    table.assertRows(rows);
  }

  private static List<JsonNode> query(Connection duck, String sql, String path)
      throws IOException, SQLException {
    List<String> values = new ArrayList<>();
    try (var query = duck.prepareStatement(sql)) {
      query.setString(1, path);
      try (var result = query.executeQuery()) {
        while (result.next()) {
          values.add(result.getString(1));
        }
      }
    }
    return ReaderCase.parse(values);
  }
}
