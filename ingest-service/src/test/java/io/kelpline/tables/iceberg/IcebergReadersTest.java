package io.kelpline.tables.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.kelpline.ingest.Shared;
import io.kelpline.tables.ReaderCase;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * Tables that the pipeline loaded have the same rows in pyiceberg and in Iceberg's Spark runtime.
 */
class IcebergReadersTest {

  // dev/test always sets it, so there a missing pyiceberg is a failure.
  private static final @Nullable String PYTHON = System.getenv("KELPLINE_PYICEBERG_PYTHON");

  private static final ReaderCase TRANSFORMS =
      new ReaderCase(
          "transforms",
          Map.of(
              "partitionBy",
              "day(at),bucket(4, id),truncate(2, name)",
              "schemaHints",
              "at DATE, id BIGINT, _deleted BOOLEAN"),
          (rig, driver) -> {
            driver.load("a.csv", "id,at,name\n1,2026-03-01,émile\n2,1969-12-31,\n");
            driver.load("b.csv", "id,name,_deleted\n3,x,true\n");
          },
          """
          {"id":1,"at":"2026-03-01","name":"émile"}
          {"id":2,"at":"1969-12-31"}
          {"id":3,"name":"x","_source_deleted":true}
          """);

  private static final ReaderCase AFTER_UPKEEP =
      new ReaderCase(
          "after-upkeep",
          Map.of("maxSnapshots", "5", "onChange", "replace", "schemaHints", "n INT"),
          (rig, driver) -> {
            for (int n = 0; n < 20; n++) {
              driver.load(
                  n + ".json", n < 19 ? "{\"n\":" + n + "}\n" : "{\"n\":19,\"late\":true}\n");
            }
            ReaderCase.retype(rig, driver, "n BIGINT");
            for (int n = 20; n < 36; n++) {
              driver.load(n + ".json", "{\"n\":" + n + "}\n");
            }
            driver.upkeep().compact();
            driver.load("0.json", "{\"n\":36}\n");
            Instant later = Instant.now().plus(Duration.ofDays(31));
            driver.upkeep().sweep(later, later);
            assertThat(rig.files()).hasSizeLessThan(4);
          },
          IntStream.rangeClosed(1, 36)
              .mapToObj(n -> "{\"n\":" + n + (n == 19 ? ",\"late\":true}" : "}"))
              .collect(Collectors.joining("\n")));

  private static final List<ReaderCase> ALL =
      Stream.concat(ReaderCase.PLAIN.stream(), Stream.of(TRANSFORMS, AFTER_UPKEEP)).toList();

  @TempDir static Path folder;

  private static JsonNode readByPyIceberg = MissingNode.getInstance();

  @BeforeAll
  static void loadEveryTableAndRunPyIcebergOnce() throws Exception {
    for (ReaderCase each : ALL) {
      each.load(folder, Map.of("tableFormat", "iceberg"));
    }
    if (PYTHON == null) {
      System.out.println(
          "SKIPPED (no KELPLINE_PYICEBERG_PYTHON): " + IcebergReadersTest.class.getName());
    } else {
      readByPyIceberg = ReaderCase.readBy(PYTHON, "iceberg/read_with_pyiceberg.py", ALL, folder);
    }
  }

  @ParameterizedTest
  @FieldSource("ALL")
  void pyIcebergReads(ReaderCase table) throws IOException {
    assumeTrue(PYTHON != null);

    table.assertRows(readByPyIceberg.required(table.tableIn(folder)).required("rows"));
  }

  @Test
  void pyIcebergPrunesByEachTransform() {
    assumeTrue(PYTHON != null);

    assertThat(readByPyIceberg.required(TRANSFORMS.tableIn(folder)).required("pruned"))
        .hasToString("[[1],[1],[1]]");
  }

  @ParameterizedTest
  @FieldSource("ALL")
  void sparkReads(ReaderCase table) throws IOException {
    var rows = Shared.spark().read().format("iceberg").load(table.tableIn(folder));

    table.assertRows(ReaderCase.parse(rows.toJSON().collectAsList()));
  }
}
