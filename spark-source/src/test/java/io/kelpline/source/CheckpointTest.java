package io.kelpline.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.MoreFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Triggers, and what a query keeps in its checkpoint. */
class CheckpointTest {
  private Job job;

  @BeforeEach
  void makeJob(@TempDir Path folder) {
    job = new Job(folder);
  }

  @AfterEach
  void stop() throws Exception {
    job.close();
  }

  private void putFiles(int from, int to) {
    IntStream.range(from, to).forEach(id -> job.put(id + ".json", id));
  }

  @Test
  void availableNowTakesAllInBatchesWithinTheLimitsAndLeavesOnlyTheLast() throws Exception {
    putFiles(10, 22);
    job.with("cloudFiles.maxFilesPerTrigger", "3").run();
    assertThat(job.rows()).hasSize(12).doesNotHaveDuplicates();
    assertThat(job.batches.values()).hasSize(4).allMatch(rows -> rows.size() == 3);
    assertThat(
            Long.parseLong(
                job.query.recentProgress()[0].sources()[0].metrics().get("numFilesOutstanding")))
        .isBetween(3L, 9L);

    job.batches.clear();
    putFiles(30, 36);
    job.options.remove("cloudFiles.maxFilesPerTrigger");
    job.with("maxBytesPerTrigger", String.valueOf(2 * Job.lines(30).length())).run();
    assertThat(job.batches.values()).hasSize(3).allMatch(rows -> rows.size() == 2);

    assertThat(job.stage().toFile().list((folder, name) -> name.endsWith(".parquet"))).hasSize(1);
    assertThat(job.stage().resolve("log").toFile().list()).hasSizeLessThan(4);
  }

  @Test
  @SuppressWarnings("deprecation")
  void aRareTriggerTakesAllThatIsThereAtItsStart() throws Exception {
    putFiles(0, 5);
    job.start(Trigger.ProcessingTime("1 hour"));
    job.awaitRows("0", "1", "2", "3", "4");
    job.close();

    putFiles(5, 9);
    job.with("maxFilesPerTrigger", "1").start(Trigger.Once());
    job.query.awaitTermination();
    assertThat(job.batches.get(1L)).containsExactly("5", "6", "7", "8");
  }

  @Test
  void aCheckpointCanBeOnAnyHadoopFileSystem() throws Exception {
    Job.SPARK
        .sparkContext()
        .hadoopConfiguration()
        .set("fs.viewfs.mounttable.test.link./all", job.folder.toUri().toString());
    job.checkpoint = "viewfs://test/all/checkpoint";
    job.put("a.json", 1);
    job.with("schemaLocation", job.checkpoint).run();
    job.put("b.json", 2);
    assertThat(job.run()).containsExactly("2");
  }

  @Test
  void aCheckpointThatDoesNotFitIsRefused() throws Exception {
    putFiles(0, 3);
    job.with("maxFilesPerTrigger", "1").run();
    assertThat(job.kelpline("sql", "SELECT 1").err())
        .contains("Only `kelpline files`, `status` and `retry`");

    var other = new Job(job.folder.resolve("other"));
    other.checkpoint = job.checkpoint;
    other.put("a.json", 9);
    assertThatThrownBy(other::run).hasMessageContaining("Give each SOURCE a checkpoint of its own");

    Path offset = Path.of(job.checkpoint, "offsets/2");
    String stored = Files.readString(offset);
    assertThat(stored)
        .containsPattern("\\{\"kelpline\":1,\"stage\":\"[-0-9a-f]+\",\"version\":\\d+}$");
    Files.writeString(offset, stored.replace("\"kelpline\":1", "\"kelpline\":2"));
    assertThatThrownBy(job::run).hasMessageContaining("written by a later Kelpline");
    Files.writeString(offset, stored.replaceFirst("\\{\"kelpline.*", "{\"logOffset\":2}"));
    assertThatThrownBy(job::run).hasMessageContaining("another kind of source");
    Files.writeString(offset, stored);

    Path aside = Files.move(job.stage(), job.folder.resolve("aside"));
    assertThatThrownBy(job::run).hasMessageContaining("no longer belong together");
    Files.move(aside, job.stage());
    assertThat(job.run()).isEmpty();

    for (String log : List.of("offsets", "commits")) {
      MoreFiles.deleteRecursively(Path.of(job.checkpoint, log));
    }
    assertThatThrownBy(job::run).hasMessageContaining("no longer belong together");

    job.checkpoint = job.zone.path("checkpoint");
    assertThatThrownBy(job::run).hasMessageContaining("is inside SOURCE");
  }
}
