package io.kelpline.source;

import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.streaming.runtime.StreamingQueryWrapper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The columns that a query sees. */
class ColumnsTest {
  private Job job;

  @BeforeEach
  void makeJob(@TempDir Path folder) {
    job = new Job(folder);
  }

  @AfterEach
  void stop() throws Exception {
    job.close();
  }

  private String ddl() {
    return job.load().schema().toDDL();
  }

  private String plan() {
    return ((StreamingQueryWrapper) job.query).explainInternal(false);
  }

  @Test
  void newFieldsAndWiderValuesAreRescuedAndAreColumnsFromTheNextStart() throws Exception {
    job.zone.put("day=1/a.json", "{\"id\":1,\"price\":10,\"user\":{\"name\":\"A\"}}");
    job.zone.put("broken.json", "{\"never\":1}\n" + "{{\n".repeat(5));
    job.select = rows -> rows;
    assertThat(ddl())
        .isEqualTo(
            "id BIGINT,price BIGINT,user STRUCT<name: STRING>,day STRING,_rescued_data STRING");
    job.start();
    job.awaitRows("1|10|[A]|1|null");

    job.zone.put(
        "b.json",
        "{\"id\":2,\"price\":10.5,\"user\":{\"age\":7},\"tags\":[1]}\n{\"id\":\"x\",\"price\":3}");
    job.awaitRows(
        "1|10|[A]|1|null",
        "2|null|[null]|null|{\"price\":10.5,\"user.age\":7,\"tags\":[1]}",
        "null|3|null|null|{\"id\":\"x\"}");
    job.close();

    assertThat(ddl())
        .isEqualTo(
            "id BIGINT,price DECIMAL(38,18),user STRUCT<name: STRING, age: BIGINT>,day STRING,tags ARRAY<BIGINT>,_rescued_data STRING");
    assertThat(
            job.with("cloudFiles.schemaHints", "id STRING, user.age INT, note DATE")
                .load()
                .schema()
                .toDDL())
        .startsWith("id STRING,")
        .contains("age: INT", "note DATE");
  }

  @Test
  void rowsThatWaitInTheCheckpointFitWhateverSchemaTheNextRunHas() throws Exception {
    job.schema =
        "id INT, at TIMESTAMP_NTZ, old STRING, parts ARRAY<STRUCT<at: TIMESTAMP_NTZ, n: INT>>";
    job.zone.put(
        "a.json",
        "{\"id\":1,\"at\":\"2026-05-01T08:00:00\",\"old\":\"o\",\"parts\":[{\"at\":\"2026-05-01T09:00:00\",\"n\":2}]}");
    job.sinkIsDown = true;
    assertThatThrownBy(job::run).hasMessageContaining("the sink is down");

    job.sinkIsDown = false;
    job.schema =
        "rest STRING, at TIMESTAMP_NTZ, id STRING, more INT, parts ARRAY<STRUCT<at: TIMESTAMP_NTZ>>";
    job.select = rows -> rows.selectExpr("* EXCEPT (parts)", "parts[0].at", "_metadata.file_name");
    assertThat(job.with("rescuedDataColumn", "rest").run())
        .containsExactly(
            "{\"parts[0].n\":2,\"old\":\"o\"}|2026-05-01T08:00|1|null|2026-05-01T09:00|a.json");
  }

  @Test
  void aGivenSchemaGetsFolderColumnsAndTheFileSourcesMetadata() throws Exception {
    job.zone.put("day=2026-05-01/a b%.csv", "Order ID,extra\n1,x\n");
    job.options.remove("schemaLocation");
    job.schema = "`Order ID` INT NOT NULL";
    assertThat(ddl()).isEqualTo("`Order ID` INT,day STRING,_rescued_data STRING");

    job.select = rows -> rows.select("*", "_metadata");
    Dataset<Row> stock = Job.SPARK.read().text(job.zone.source().path()).select("_metadata");
    assertThat(job.run()).containsExactly("1|2026-05-01|{\"extra\":\"x\"}|" + stock.first().get(0));
    assertThat(job.load().select("_metadata").schema().catalogString())
        .isEqualTo(stock.schema().catalogString());
  }

  @Test
  void aGivenSchemaTakesCellsByPositionOnlyWhenToldToAndTimesInTheSessionsZone() throws Exception {
    job.schema = "day DATE, name STRING, at TIMESTAMP";
    job.select = rows -> rows.selectExpr("string(day)", "name", "string(at)", "_rescued_data");
    job.zone.put("day=2026-05-01/a.csv", "Bo,2026-05-01 08:00:00\n");
    job.zone.put("day=2026-05-01/words.csv", "Ann,x\nDi,y\n");
    job.zone.put("day=2026-05-01/misfits.csv", "name,at\n" + "Cy,soon\n".repeat(3));
    assertThat(job.run()).isEmpty();
    assertThat(job.kelpline("files").out())
        .contains("names no column of the schema", "3 of its 3 rows would be rescued");

    job.kelpline("retry", "--path", "a.csv", "-o", "header=false");
    assertThat(job.run()).containsExactly("2026-05-01|Bo|2026-05-01 08:00:00|null");
  }

  @Test
  void onlyTheColumnsThatAQueryUsesAreReadAndTwoUsesAreNotTakenForOne() throws Exception {
    job.zone.put("a.json", "{\"a\":1,\"b\":2,\"c\":3,\"d\":4}");
    job.select =
        rows -> {
          rows.createOrReplaceTempView("files");
          return Job.SPARK.sql(
              "WITH t AS (SELECT * FROM files) (SELECT /*+ REPARTITION(2) */ a FROM t) UNION ALL (SELECT /*+ REPARTITION(2) */ b FROM t)");
        };
    assertThat(job.run()).containsExactly("1", "2");
    assertThat(plan()).contains("ReadSchema: struct<a:bigint,b:bigint>");

    job.zone.put("b.json", "{\"a\":1}\n{\"a\":2}");
    job.select = rows -> rows.select(lit(7));
    assertThat(job.run()).containsExactly("7", "7");
    assertThat(plan()).contains("ReadSchema: struct<>");
  }

  @Test
  void aLargeFileIsSharedOutAmongTasks() throws Exception {
    var random = new Random(1);
    var csv = new StringBuilder("id,noise\n");
    IntStream.range(0, 150_000)
        .forEach(
            id ->
                csv.append(id)
                    .append(',')
                    .append(new BigInteger(400, random).toString(32))
                    .append('\n'));
    job.zone.put("large.csv", csv.toString());
    job.select = rows -> rows.selectExpr("id", "spark_partition_id()");

    List<String> rows = job.run();
    assertThat(rows.stream().map(row -> row.substring(0, row.indexOf('|'))).distinct().count())
        .isEqualTo(rows.size())
        .isEqualTo(150_000);
    assertThat(rows.stream().anyMatch(row -> row.endsWith("|1"))).isTrue();
  }

  @Test
  void withoutFilesTheColumnsComeFromTheFormatOrFromHints() {
    assertThatThrownBy(job::load).hasMessageContaining("No schema can be inferred");
    job.zone.put("notes.pdf", "x");
    assertThatThrownBy(job::load).hasMessageContaining("notes.pdf would not load");
    assertThat(job.with("format", "text").load().columns())
        .containsExactly("value", "_rescued_data");
    assertThat(job.with("format", "json").with("schemaHints", "id INT").load().columns())
        .containsExactly("id", "_rescued_data");
    assertThatThrownBy(job.with("format", "csv")::load)
        .hasMessageContaining("a schemaLocation of its own");
    job.options.remove("schemaLocation");
    assertThatThrownBy(job::load).hasMessageContaining("schemaLocation is missing");
  }
}
