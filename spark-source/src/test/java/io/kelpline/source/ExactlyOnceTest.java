package io.kelpline.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import io.kelpline.testkit.LogLines;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a query gets of files that come, change and go. */
class ExactlyOnceTest {
  private Job job;

  @BeforeEach
  void makeJob(@TempDir Path folder) {
    job = new Job(folder);
  }

  @AfterEach
  void stop() throws Exception {
    job.close();
  }

  @Test
  void filesFromBeforeAndAfterTheStartComeOnceAndABrokenOneStopsNothing() throws Exception {
    job.put("a.json", 1, 2);
    job.start();
    job.awaitRows("1", "2");
    byte[] whole = gzip(Job.lines(IntStream.range(100, 5_000).toArray()));
    job.zone.put("cut.json.gz", Arrays.copyOf(whole, whole.length - 20));
    job.eventually(
        () ->
            assertThat(job.kelpline("files", "--status", "failed").out()).contains("cut.json.gz"));
    job.zone.rename("a.json", "renamed.json");
    job.put("deep/b.json", 3);
    job.awaitRows("1", "2", "3");
    job.eventually(() -> assertThat(job.metrics()).containsEntry("numFilesFailed", "1"));
    job.close();

    job.put("c.json", 4);
    assertThat(job.run()).containsExactly("4");
    assertThat(job.metrics())
        .containsEntry("numFilesFailed", "1")
        .containsEntry("numFilesHeld", "0")
        .containsEntry("numFilesOutstanding", "0")
        .containsKeys("latencyP50Ms", "latencyMaxMs");
    assertThat(job.kelpline("status").out())
        .containsPattern("failed +1")
        .containsPattern("loaded +3");
  }

  @Test
  void aBatchThatIsRunAgainHasItsRowsThoughItsFilesHaveGoneOrChanged() throws Exception {
    job.put("gone.json", 1);
    job.put("moved.json", 2);
    job.put("grown.json", 3);
    job.put("broken.json", 4);
    job.sinkIsDown = true;
    assertThatThrownBy(job::run).hasMessageContaining("the sink is down");

    job.zone.delete("gone.json");
    job.zone.rename("moved.json", "there.json");
    job.zone.append("grown.json", Job.lines(5));
    job.zone.put("broken.json", new byte[] {0x1f, (byte) 0x8b, 8, 0});
    job.sinkIsDown = false;
    job.run();

    assertThat(job.batches.values()).containsExactly(List.of("1", "2", "3", "4"), List.of("5"));
  }

  @Test
  void aGrownFileGivesOnlyItsNewRowsHoweverItHadEnded() throws Exception {
    job.zone.put("unended.json", "{\"id\":1}");
    job.zone.put("halved.json", "{\"id\":2}\n{\"id\":");
    job.zone.put("packed.json.gz", gzip(Job.lines(4)));
    assertThat(job.run()).containsExactly("1", "2", "4", "null");

    job.zone.append("unended.json", "\n" + Job.lines(5));
    job.zone.append("halved.json", "3}\n");
    job.zone.append("packed.json.gz", gzip(Job.lines(6)));
    assertThat(job.run()).containsExactly("3", "5", "6");
  }

  @Test
  void aRowThatWentOutCutIsCompletedInRescuedDataAndNotDoubled() throws Exception {
    job.select = rows -> rows;
    job.zone.put("a.csv", "id,name\n1,Ann\n2,Bo");
    job.run();
    job.zone.append("a.csv", "b\n3,Cy\n");
    job.zone.rename("a.csv", "a-1.csv");

    assertThat(job.run())
        .containsExactly(
            "3|Cy|null", "null|null|{\"_completed_record\":{\"id\":\"2\",\"name\":\"Bob\"}}");
    assertThat(job.kelpline("files").out()).contains("before it was whole");
  }

  @Test
  void aBinaryFileThatGrowsIsOtherContent() throws Exception {
    job.with("format", "binaryFile").select = rows -> rows.select("length");
    job.zone.put("a.bin", "12");
    job.run();
    job.zone.append("a.bin", "3");
    assertThat(job.run()).isEmpty();
    assertThat(job.kelpline("retry", "--as", "append").code()).isZero();
    assertThat(job.run()).containsExactly("3");
  }

  @Test
  void theCommandInAWarningCanBePasted() throws Exception {
    job.put("it's [1].json", 1);
    job.run();
    job.put("it's [1].json", 2);
    String stage = job.checkpoint + "/sources/0/kelpline.stage";
    Configurator.setLevel(Troubles.class, Level.WARN);
    try (var log = new LogLines()) {
      assertThat(job.run()).isEmpty();
      assertThat(String.join("\n", log.all()))
          .contains(
              "`kelpline retry %s --path '%s' --as append`"
                  .formatted(stage, job.zone.path("it'\\''s \\[1].json")));
    } finally {
      Configurator.setLevel(Troubles.class, (Level) null);
    }

    String path = job.zone.path("it's \\[1].json");
    assertThat(Job.kelplineOn(stage, "retry", "--path", path, "--as", "append").code()).isZero();
    assertThat(job.run()).containsExactly("2");
  }

  @Test
  void onlyFilesFromBeforeTheLoadAreExistingOnes() throws Exception {
    job.put("old.json", 1);
    job.with("includeExistingFiles", "false").select =
        rows -> {
          // The file system's clock is coarser than the JVM's.
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(30));
          job.put("new.json", 2);
          return rows.select("id");
        };
    assertThat(job.run()).containsExactly("2");
  }

  @Test
  void aFileThatNeverRestsGivesNoHalfLine() throws Exception {
    job.with("quietPeriod", "1s").with("maxQuietWait", "1s").schema = "id STRING, end STRING";
    job.select = rows -> rows.select("id", "end");
    job.start();
    job.zone.append("log.csv", "id,end\n0,e");
    int rows = 1;
    for (; job.batches.size() < 2 && rows < 3_000; rows++) {
      job.zone.append("log.csv", "nd\n" + rows + ",e");
      Thread.sleep(10);
    }
    job.zone.append("log.csv", "nd");

    job.awaitRows(IntStream.range(0, rows).mapToObj(id -> id + "|end").toArray(String[]::new));
    assertThat(job.batches).hasSizeGreaterThan(2);
  }

  @Test
  void otherBytesUnderALoadedNameAreHeldUntilACommandSettlesThem() throws Exception {
    job.put("a.json", 1);
    job.put("run/part-1.json", 2);
    job.zone.put("run/_SUCCESS", "");
    job.run();
    job.put("a.json", 3);
    job.zone.delete("run");
    job.put("run/part-2.json", 5, 2);
    job.zone.put("run/_SUCCESS", "");
    job.put("other.json", 4);
    job.start();
    job.awaitRows("1", "2", "4");
    job.eventually(() -> assertThat(job.kelpline("status").out()).containsPattern("held +2"));

    Job.Command replace = job.kelpline("retry", "--as", "replace");
    assertThat(replace.code()).isEqualTo(2);
    assertThat(replace.err()).contains("cannot be made to give rows back");
    assertThat(job.kelpline("retry", "--path", "a.json", "--as", "append").code()).isZero();
    job.awaitRows("1", "2", "3", "4");
    job.close();
    job.kelpline("retry", "-o", "onChange=ignore");
    assertThat(job.kelpline("status").out()).containsPattern("held +0");
    assertThat(job.run()).isEmpty();
  }

  @Test
  void onChangeAddsOrSkipsThem() throws Exception {
    job.put("a.json", 1);
    job.with("cloudFiles.allowOverwrites", "false").run();
    job.put("a.json", 2);
    assertThat(job.run()).isEmpty();
    job.put("a.json", 3);
    assertThat(job.with("cloudFiles.allowOverwrites", "true").run()).containsExactly("3");
  }

  @Test
  void cleanSourceWaitsForTheFilesBatch() throws Exception {
    job.put("a.json", 1);
    job.with("cleanSource", "delete").sinkIsDown = true;
    assertThatThrownBy(job::run).hasMessageContaining("the sink is down");
    assertThat(Path.of(job.zone.path("a.json"))).exists();

    job.sinkIsDown = false;
    assertThat(job.run()).containsExactly("1");
    assertThat(Path.of(job.zone.path("a.json"))).doesNotExist();
  }

  private static byte[] gzip(String text) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }
}
