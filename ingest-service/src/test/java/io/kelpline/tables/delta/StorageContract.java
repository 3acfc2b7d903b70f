package io.kelpline.tables.delta;

import static io.kelpline.ingest.Rig.ids;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.core.store.Location;
import io.kelpline.ingest.Driver;
import io.kelpline.ingest.Rig;
import io.kelpline.ingest.Shared;
import io.kelpline.ingest.sql.Statement;
import io.kelpline.ingest.table.AtomicLogStore;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.storage.HadoopSettings;
import io.kelpline.tables.storage.IoCount;
import io.kelpline.tables.storage.IoCounters;
import io.kelpline.testkit.LandingZone;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What holds for a table and its checkpoint on every kind of storage. */
abstract class StorageContract {
  @TempDir Path folder;
  Rig rig;

  abstract String newTable();

  int races() {
    return 20;
  }

  Map<String, String> options() {
    return Map.of();
  }

  @BeforeEach
  void makeRig() {
    rig = new Rig(LandingZone.folder(folder.resolve("in")), Location.parse("TABLE", newTable()));
    options().forEach(rig::with);
    rig.spec()
        .options()
        .under("spark.hadoop.")
        .forEach(Shared.spark().sparkContext().hadoopConfiguration()::set);
  }

  @Test
  void itLoadsReplacesCompactsAndRecoversAndSparkReadsAndChangesTheResult() throws Exception {
    rig.with("partitionBy", "region")
        .with("onChange", "replace")
        .with("checkpointSnapshotBatches", "5");
    try (Driver driver = rig.driver()) {
      for (int id = 1; id <= 16; id++) {
        driver.load("region=a b/" + id + ".json", ids(id));
      }
      driver.upkeep().compact();
      assertThat(rig.files()).hasSize(1);

      FileSystem fs = log().fileSystem();
      var live = rig.files().get(0).file().in(rig.table);
      var orphan =
          new org.apache.hadoop.fs.Path(
              live.getParent(), DataFile.OWN_PREFIX + UUID.randomUUID() + ".parquet");
      var foreign = live.suffix(".copy");
      fs.create(orphan).close();
      fs.create(foreign).close();
      driver
          .upkeep()
          .sweep(Instant.now().plus(Duration.ofDays(31)), Instant.now().plus(Duration.ofDays(31)));
      assertThat(List.of(fs.exists(orphan), fs.exists(log().commitFile(3)))).containsOnly(false);
      assertThat(List.of(fs.exists(foreign), fs.exists(live))).containsOnly(true);
    }
    rig.zone.put("region=a b/1.json", ids(101));
    rig.zone.put("other.json", ids(200));

    assertThat(rig.once())
        .containsExactlyInAnyOrder("region=a b/1.json loaded", "other.json loaded");

    assertThat(rig.sql("SELECT region, count(*), sum(id) FROM t GROUP BY region"))
        .containsExactlyInAnyOrder("a b|16|236", "null|1|200");
    assertThat(rig.history()).hasSize(18);

    var delete = new Statement(Shared.spark(), "DELETE FROM t WHERE id < 10");
    assertThat(delete.run(rig.table, rig.version(), rig.storage()).first().getLong(0)).isEqualTo(8);
    rig.zone.put("region=a b/10.json", ids(110));
    assertThat(rig.once()).containsExactly("region=a b/10.json loaded");
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(11, 12, 13, 14, 15, 16, 101, 110, 200);
  }

  @Test
  void theLogIsListedFromAVersionOnAndOtherFoldersWhole() throws IOException {
    rig.driver().close();
    DeltaLog log = log();
    var store = new AtomicLogStore(rig.hadoop());
    for (long version = 2; version < 12; version++) {
      store.write(log.commitFile(version), List.of("{}").iterator(), false, rig.hadoop());
    }

    FileSystem fs = log.fileSystem();
    fs.create(HadoopSettings.path(rig.table.child("_delta_log_x/9"))).close();
    fs.create(HadoopSettings.path(rig.table.child("day=1/a"))).close();
    var prefix = HadoopSettings.path(rig.table.child("_delta_log/%020d.".formatted(9)));

    assertThat(store.listFrom(prefix, rig.hadoop()))
        .toIterable()
        .extracting(file -> file.getPath().getName())
        .containsExactly(
            log.commitFile(9).getName(),
            log.commitFile(10).getName(),
            log.commitFile(11).getName());
    assertThat(store.listFrom(log.commitFile(12), rig.hadoop())).isExhausted();
    assertThat(store.listFrom(HadoopSettings.path(rig.table.child("0")), rig.hadoop()))
        .toIterable()
        .extracting(file -> file.getPath().getName())
        .contains("_delta_log", "day=1");
  }

  @Test
  void aSecondDriverFencesTheFirst() throws IOException {
    try (Driver first = rig.driver();
        Driver second = rig.driver()) {
      assertThatThrownBy(() -> first.load("a.json", ids(1))).hasMessageContaining("has taken over");
      second.sync("a.json");
    }
    assertThat(rig.tableIds()).containsExactly(1);
  }

  @Test
  void ofSeveralWritersOfOneVersionExactlyOneWins() throws Exception {
    rig.driver().close();
    DeltaLog log = log();
    int writers = 3;
    ExecutorService threads = Executors.newFixedThreadPool(writers);
    try {
      for (long version = 2; version < 2 + races(); version++) {
        var file = log.commitFile(version);
        var together = new CyclicBarrier(writers);
        List<Callable<Optional<String>>> race = new ArrayList<>();
        for (String writer : IntStream.range(0, writers).mapToObj(i -> "writer " + i).toList()) {
          race.add(
              () -> {
                together.await();
                try {
                  new AtomicLogStore(rig.hadoop())
                      .write(file, List.of(writer).iterator(), false, rig.hadoop());
                  return Optional.of(writer + "\n");
                } catch (FileAlreadyExistsException e) {
                  return Optional.empty();
                }
              });
        }
        List<String> winners = new ArrayList<>();
        for (Future<Optional<String>> result : threads.invokeAll(race)) {
          result.get().ifPresent(winners::add);
        }
        try (InputStream stored = log.fileSystem().open(file)) {
          assertThat(winners).containsExactly(new String(stored.readAllBytes(), UTF_8));
        }
      }
    } finally {
      threads.shutdownNow();
    }
  }

  @Test
  void theCountersEqualTheSizesOfTheFiles() throws Exception {
    var sparkRead = new AtomicLong();
    var sparkWritten = new AtomicLong();
    var listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            sparkRead.addAndGet(end.taskMetrics().inputMetrics().bytesRead());
            sparkWritten.addAndGet(end.taskMetrics().outputMetrics().bytesWritten());
          }
        };
    var spark = Shared.spark().sparkContext();
    spark.listenerBus().waitUntilEmpty();
    spark.addSparkListener(listener);
    // Large enough to go to an executor.
    rig.zone.put("a.json", ids(1, 2) + " ".repeat(5 << 20));
    long checkpointBytes;
    try (Driver driver = rig.with("schema", "id BIGINT").driver()) {

      driver.sync("a.json");
      spark.listenerBus().waitUntilEmpty();
      checkpointBytes =
          log().fileSystem().getContentSummary(HadoopSettings.path(rig.checkpoint)).getLength();
    } finally {
      spark.removeSparkListener(listener);
    }
    FileSystem fs = log().fileSystem();
    long data = rig.files().get(0).file().size();
    long commits =
        fs.getFileStatus(log().commitFile(1)).getLen()
            + fs.getFileStatus(log().commitFile(2)).getLen();

    long input = total("file", IoCounters.Purpose.INPUT).bytesRead();
    assertThat(input).isGreaterThan(5 << 20);
    assertThat(total(rig.table.scheme(), IoCounters.Purpose.OUTPUT))
        .isEqualTo(new IoCount(0, 0, data + commits, 3));
    assertThat(total(rig.table.scheme(), IoCounters.Purpose.CHECKPOINT).bytesWritten())
        .isEqualTo(checkpointBytes);
    assertThat(List.of(sparkRead.get(), sparkWritten.get())).containsExactly(input, data);
  }

  private DeltaLog log() {
    return new DeltaLog(rig.table, rig.hadoop());
  }

  private IoCount total(String fileSystem, IoCounters.Purpose purpose) {
    return new IoCounters(rig.metrics, fileSystem, purpose).total();
  }
}
