package io.kelpline.ingest.writers;

import static io.kelpline.ingest.Rig.eventually;
import static io.kelpline.ingest.Rig.ids;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Streams;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.Outages;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.commit.Settings;
import io.kelpline.engine.operate.Audit;
import io.kelpline.engine.operate.Request;
import io.kelpline.engine.reconcile.Walk;
import io.kelpline.ingest.Rig;
import io.kelpline.tables.storage.CountedStorage;
import io.kelpline.testkit.NeedsSeaweedFs;
import io.kelpline.testkit.SharedSeaweed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The programs that people move files and rerun jobs with, beside one running pipeline. */
@NeedsSeaweedFs
class RealWritersTest {
  private static Bucket bucket;
  private static Rig rig;
  private static Rig.Running running;
  private static SparkSession spark;

  // Each test has a folder of the source and a thousand ids to itself.
  private static int tests;
  private int firstId;
  private String home;

  @TempDir Path local;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    bucket = new Bucket(SharedSeaweed.get());
    rig =
        new Rig(bucket.zone(), Rig.tableIn(folder))
            .with("quietPeriod", "2s")
            .with("maxQuietWait", "10s");
    rig.zone.put("first.json", ids(0));
    running = rig.start();
    spark = bucket.spark();
  }

  @AfterAll
  static void stop() {
    running.close();
  }

  @BeforeEach
  void takeAFolder() {
    firstId = 1_000 * ++tests;
    home = "case" + tests + "/";
  }

  @Test
  void aFileThatAwsMovesIntoAnArchiveCountsOnce() throws Exception {
    rig.zone.put(home + "orders.json", lines(1, 2));
    assertRowsWithNothingHeld(1, 2);

    bucket.aws("mv", s3("orders.json"), s3("archive/orders.json"));

    assertRowsWithNothingHeld(1, 2);
  }

  @Test
  void aJobsFolderThatAwsArchivesCountsOnceAndItsNextRunIsAdded() throws Exception {
    job(2, 1, 2, 3).json(bucket.url("seaweedfs", home + "job"));
    assertRowsWithNothingHeld(1, 2, 3);
    awaitKnownAsAJob();

    bucket.aws("mv", "--recursive", s3("job"), s3("archive/job"));
    assertRowsWithNothingHeld(1, 2, 3);

    job(2, 4, 5).json(bucket.url("seaweedfs", home + "job"));
    assertRowsWithNothingHeld(1, 2, 3, 4, 5);
  }

  @Test
  void awsSyncAddsADailyFileAndItsCorrectedFileIsHeld() throws Exception {
    write("daily.json", 1, 2);
    write("prices.json", 10, 11, 12);
    bucket.aws("sync", local.toString(), s3(""));
    assertRowsWithNothingHeld(1, 2, 10, 11, 12);

    write("daily.json", 3, 4, 5);
    write("prices.json", 10, 11, 12);
    bucket.aws("sync", local.toString(), s3(""));
    assertRowsWithNothingHeld(1, 2, 3, 4, 5, 10, 11, 12);

    write("prices.json", 10, 11, 13, 14);
    bucket.aws("sync", local.toString(), s3(""));
    assertRows(1, 2, 3, 4, 5, 10, 11, 12);
    assertThat(held()).containsExactly("prices.json");

    replaceWithWhatIsHeld();
    assertRows(1, 2, 3, 4, 5, 10, 11, 13, 14);
  }

  @Test
  void whatRcloneCopiesInTwiceAndThenMovesCountsOnce() throws Exception {
    write("a.json", 1, 2);
    write("b.json", 3);
    bucket.rclone("copy", local.toString(), remote("new"));
    assertRowsWithNothingHeld(1, 2, 3);

    write("a.json", 1, 2);
    write("b.json", 3, 4);
    bucket.rclone("copy", local.toString(), remote("new"));
    assertRowsWithNothingHeld(1, 2, 3, 4);

    bucket.rclone("move", remote("new"), remote("archive"));
    assertRowsWithNothingHeld(1, 2, 3, 4);

    write("a.json", 5);
    write("b.json", 6);
    bucket.rclone("move", local.toString(), remote("new"));
    assertRowsWithNothingHeld(1, 2, 3, 4, 5, 6);
  }

  @Test
  void rclonesCopyWithinTheSourceIsHeldUntilTheOriginalGoes() throws Exception {
    rig.zone.put(home + "new/a.json", lines(1, 2));
    assertRowsWithNothingHeld(1, 2);

    bucket.rclone("copy", remote("new"), remote("backup"));
    assertRows(1, 2);
    assertThat(held()).containsExactly("backup/a.json");

    bucket.rclone("delete", remote("new"));
    eventually(() -> assertThat(held()).isEmpty());
    assertRows(1, 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"seaweedfs", "s3a"})
  void aSparkJobThatOverwritesHasEachDayOnceAndItsCorrectionIsHeld(String scheme) throws Exception {
    String output = bucket.url(scheme, home + "job");
    job(2, 1, 2, 3).json(output);
    assertRowsWithNothingHeld(1, 2, 3);
    awaitKnownAsAJob();

    job(3, 1, 2, 3).json(output);
    assertRowsWithNothingHeld(1, 2, 3);

    job(2, 4, 5, 6).json(output);
    assertRowsWithNothingHeld(1, 2, 3, 4, 5, 6);

    job(2, 4, 5, 60).json(output);
    assertRows(1, 2, 3, 4, 5, 6);
    assertThat(held()).hasSize(2);

    replaceWithWhatIsHeld();
    assertRows(1, 2, 3, 4, 5, 60);
  }

  @Test
  void aPartitionedSparkJobThatOverwritesEverythingHasEachRowOnce() throws Exception {
    writePartitions("static", 1, 11, 12, 21);
    assertRowsWithNothingHeld(11, 12, 21);
    awaitKnownAsAJob();

    writePartitions("static", 2, 11, 12, 21, 22, 31);

    assertRowsWithNothingHeld(11, 12, 21, 22, 31);
  }

  @Test
  void aSparkJobThatAlwaysOverwritesOnlyItsPartitionsHasEachRowOnce() throws Exception {
    writePartitions("dynamic", 1, 11, 12, 21, 22);
    assertThat(marker()).isEmpty();
    assertRowsWithNothingHeld(11, 12, 21, 22);

    writePartitions("dynamic", 2, 21, 22, 31);

    assertRowsWithNothingHeld(11, 12, 21, 22, 31);
  }

  @Test
  void aPartitionThatSparkOverwritesBelowAnOldMarkerHasEachRowOnce() throws Exception {
    writePartitions("static", 1, 11, 12, 21, 22);
    assertRowsWithNothingHeld(11, 12, 21, 22);
    awaitKnownAsAJob();
    // The filer's times are whole seconds, and a marker of the parts' own second would count.
    Instant marked = marker().orElseThrow().modifiedAt();
    eventually(() -> assertThat(Instant.now()).isAfter(marked.plusSeconds(1)));

    writePartitions("dynamic", 2, 21, 22, 31);

    assertRowsWithNothingHeld(11, 12, 21, 22, 31);
  }

  private String s3(String name) {
    return bucket.url("s3", home + name);
  }

  private String remote(String name) {
    return bucket.remote(home + name);
  }

  private String lines(int... numbers) {
    return ids(Arrays.stream(numbers).map(number -> firstId + number).toArray());
  }

  private void write(String name, int... numbers) throws IOException {
    Files.writeString(local.resolve(name), lines(numbers));
  }

  /** A row's {@code day} is the tens of its number. */
  private DataFrameWriter<Row> job(int parts, int... numbers) {
    String values = Arrays.stream(numbers).mapToObj(n -> "(" + n + ")").collect(joining(","));
    return spark
        .sql("SELECT %d + n AS id, n DIV 10 AS day FROM VALUES %s t(n)".formatted(firstId, values))
        .coalesce(1)
        .repartition(parts)
        .write()
        .mode("overwrite");
  }

  private void writePartitions(String overwriteMode, int parts, int... numbers) {
    job(parts, numbers)
        .partitionBy("day")
        .option("partitionOverwriteMode", overwriteMode)
        .json(bucket.url("seaweedfs", home + "job"));
  }

  private static LedgerView ledger() {
    return running.pipeline.ledger().orElseThrow();
  }

  private Optional<StoredFile> marker() throws IOException {
    return running.pipeline.store().stat(rig.zone.path(home + "job/_SUCCESS"));
  }

  /** A marker is not announced, so the driver learns of it a little after the parts. */
  private void awaitKnownAsAJob() {
    String setting = Settings.jobFolder(rig.zone.path(home + "job"));
    eventually(() -> assertThat(ledger().setting(setting)).isPresent());
  }

  private void replaceWithWhatIsHeld() throws IOException {
    var storage = new CountedStorage(rig.checkpoint, rig.hadoop(), new Metrics());
    Map<String, String> replace = Map.of("onChange", "replace");
    Request.of(Request.Kind.RETRY, home + "**", Instant.EPOCH, replace, /* heldOnly= */ true)
        .submit(storage);
    eventually(() -> assertThat(Request.waiting(storage)).isEmpty());
    assertThat(held()).isEmpty();
  }

  private List<String> held() {
    String prefix = rig.zone.path(home);
    try (var held = ledger().held()) {
      return Streams.stream(held)
          .map(FileRecord::path)
          .filter(path -> path.startsWith(prefix))
          .map(path -> path.substring(prefix.length()))
          .toList();
    }
  }

  private void assertRowsWithNothingHeld(Integer... numbers) throws IOException {
    assertRows(numbers);
    assertThat(running.landed)
        .filteredOn(entry -> entry.startsWith(home))
        .noneMatch(entry -> entry.endsWith(" held") || entry.endsWith(" failed"));
  }

  /** Once the ledger has every file that is there, so that no rows are yet to come. */
  private void assertRows(Integer... numbers) throws IOException {
    List<StoredFile> files = storedFiles();
    assertThat(files).isNotEmpty();
    eventually(() -> assertThat(files).allMatch(file -> Audit.isKnown(ledger(), file)));
    assertThat(rig.tableIds().stream().map(id -> id - firstId).filter(number -> number >= 0))
        .containsExactlyInAnyOrder(numbers);
  }

  private List<StoredFile> storedFiles() {
    List<StoredFile> files = new ArrayList<>();
    Outages outages = Outages.fatalAfter(Duration.ofMinutes(1));
    new Walk(running.pipeline.store(), rig.spec().filter(), outages, files::add).all();
    files.removeIf(file -> !file.path().startsWith(rig.zone.path(home)));
    return files;
  }
}
