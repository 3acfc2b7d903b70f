package io.kelpline.cli.service;

import static io.kelpline.cli.service.ManyTables.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.cli.http.ShownPipeline;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.notifier.Publisher;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.LogLines;
import io.kelpline.testkit.NeedsSeaweedFs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tables that share a process, a Spark and the reader of the topic. */
class ManyTablesTest {
  private static final Series FOUND_BY_SCAN = Series.named("files_found_by_scan_total", "");
  private static final Series NO_ROOM =
      Series.named("notices_ignored_total", "").with("reason", "no_room");

  private static ManyTables.Servers servers;

  @TempDir Path folder;

  @BeforeAll
  static void startServers() throws IOException {
    servers = ManyTables.Servers.start();
  }

  @AfterAll
  static void stopServers() {
    servers.close();
  }

  private ManyTables on(LandingZone zone) {
    return new ManyTables(servers, zone, folder.resolve("lake"));
  }

  private ManyTables local() {
    return on(LandingZone.folder(folder.resolve("in")));
  }

  @Test
  @NeedsSeaweedFs
  void eachFileLandsOnceInItsFoldersTableAlsoAcrossARestart() throws IOException {
    ManyTables lake = on(LandingZone.filer());
    lake.put("orders/a.json", 1);
    lake.put("orders-old/a.json", 1);
    try (ManyTables.Running running = lake.start()) {
      running.awaitScanned("orders", "orders-old");
      lake.put("orders/deep/b.json", 2);
      lake.put("orders-old/b.json", 4);
      lake.put("clicks/a.json", 8);

      lake.awaitRows("orders", 3);
      lake.awaitRows("orders-old", 5);
      lake.awaitRows("clicks", 8);
      assertThat(running.metrics.ofPipeline("orders").counter(FOUND_BY_SCAN).getCount()).isOne();
    }
    lake.put("orders/c.json", 16);
    lake.put("while down/a.json", 32);

    try (ManyTables.Running running = lake.start()) {
      running.awaitScanned("orders", "orders-old", "clicks", "while down");
    }
    assertThat(lake.rows("orders")).isEqualTo(19);
    assertThat(lake.rows("orders-old")).isEqualTo(5);
    assertThat(lake.rows("clicks")).isEqualTo(8);
    assertThat(lake.rows("while down")).isEqualTo(32);
  }

  @Test
  void whatCanHaveNoTableIsReportedOnceAndLoadsWhenItIsRenamedWithoutANotice() throws IOException {
    ManyTables lake = local();
    lake.set("backfillInterval", "1s");
    lake.put("good/a.json", 1);
    lake.put("gone/a.json", 1);
    lake.put("_hidden/a.json", 1);
    try (var log = new LogLines();
        ManyTables.Running running = lake.start()) {
      running.awaitScanned("good", "gone");
      lake.put("what?/a.json", 2);
      eventually(() -> assertThat(running.roster.refusedFolders()).hasSize(1));
      lake.put("stray.json", 4);
      lake.put("good/b.json", 8);

      lake.awaitRows("good", 9);
      eventually(() -> assertThat(running.roster.refusedFolders()).hasSize(2));
      assertThat(log.all()).filteredOn(line -> line.contains("what? gets no table")).hasSize(1);
      assertThat(log.all()).filteredOn(line -> line.contains("stray.json")).hasSize(1);

      running.notifier.close();
      lake.zone.delete("gone");
      lake.zone.delete("stray.json");
      lake.zone.rename("what?", "what");
      lake.awaitRows("what", 2);
      assertThat(running.roster.refusedFolders()).isEmpty();
      assertThat(running.roster.pipelines())
          .extracting(ShownPipeline::name)
          .containsExactlyInAnyOrder("good", "what");

      lake.put("gone/b.json", 2);
      lake.awaitRows("gone", 3);
    }
    assertThat(folder.resolve("lake").toFile().list())
        .containsExactlyInAnyOrder("_kelpline", "good", "gone", "what");
  }

  @Test
  void onlyFilesFromBeforeTheVeryFirstStartAreExistingOnes() throws IOException {
    ManyTables lake = local();
    lake.set("includeExistingFiles", "false");
    lake.put("old/a.json", 1);
    lake.put("_staged/a.json", 1);
    try (ManyTables.Running running = lake.start()) {
      running.awaitScanned("old");
      lake.put("old/b.json", 2);
      lake.zone.rename("_staged", "moved in");
      lake.awaitRows("old", 2);
      lake.awaitRows("moved in", 1);
    }
    lake.put("while down/a.json", 1);

    try (ManyTables.Running running = lake.start()) {
      running.awaitScanned("old", "while down");
    }
    assertThat(lake.rows("while down")).isOne();
    assertThat(lake.rows("old")).isEqualTo(2);
  }

  @Test
  void foldersBeyondTheMemoryAreReportedAndDisplaceNoTable() throws IOException {
    ManyTables lake = local();
    lake.mostFolders = 1;
    lake.put("second/a.json", 1);
    try (ManyTables.Running running = lake.start()) {
      running.awaitScanned("second");
    }
    lake.put("first/a.json", 1);
    lake.put("second/b.json", 2);

    try (ManyTables.Running running = lake.start()) {
      lake.awaitRows("second", 3);
      assertThat(running.roster.refusedFolders()).singleElement().asString().contains("in/first");
    }
    assertThat(folder.resolve("lake/first")).doesNotExist();
  }

  @Test
  @NeedsSeaweedFs
  void aFolderThatHasLeftAFilerGivesItsRoomToAnother() throws IOException {
    ManyTables lake = on(LandingZone.filer());
    lake.set("backfillInterval", "500ms");
    lake.mostFolders = 1;
    lake.put("first/a.json", 1);
    try (ManyTables.Running running = lake.start()) {
      lake.awaitRows("first", 1);
      lake.zone.delete("first");
      lake.put("second/a.json", 1);
      lake.awaitRows("second", 1);

      lake.put("first/b.json", 2);
      eventually(() -> assertThat(running.roster.refusedFolders()).hasSize(1));
      lake.zone.delete("second");
      lake.awaitRows("first", 3);
    }
  }

  @Test
  void aPublisherThatKafkaRefusesEndsTheProcess() {
    ManyTables lake = local();
    lake.set("kafka.max.request.size", "1");
    lake.put("one/a.json", 1);
    try (ManyTables.Running running = lake.start()) {
      assertThat(running.host.failed())
          .failsWithin(Duration.ofMinutes(1))
          .withThrowableThat()
          .withMessageContaining("refuses topic");
    }
  }

  @Test
  void aStuckTableDropsNoticesHoldsUpNoOtherAndCatchesUpByAScan() throws Exception {
    ManyTables lake = local();
    lake.put("stuck/a.json", 1);
    lake.put("well/a.json", 1);
    var hangs = new AtomicBoolean();
    var hanging = new CompletableFuture<Boolean>();
    var released = new CompletableFuture<Boolean>();
    try (ManyTables.Running running =
            lake.start(
                name ->
                    (files, at) -> {
                      if (name.equals("stuck") && hangs.get()) {
                        hanging.complete(true);
                        released.join();
                      }
                    });
        var publisher = new Publisher(running.topic, new Metrics())) {
      running.awaitScanned("stuck", "well");
      try {
        hangs.set(true);
        lake.put("stuck/b.json", 2);
        hanging.get(1, TimeUnit.MINUTES);
        lake.put("stuck/c.json", 4);
        // More than a lone pipeline would take before it stopped the reader.
        StoredFile file = running.store.stat(lake.zone.path("stuck/c.json")).orElseThrow();
        for (int i = 0; i < 51_000; i++) {
          publisher.publish(
              new Notice.File("file", file, Notice.FoundBy.EVENT, false, Instant.now()));
        }
        var unused = publisher.flush();
        lake.put("stuck/d.json", 8);
        lake.put("well/b.json", 2);

        lake.awaitRows("well", 3);
        assertThat(running.metrics.ofPipeline("stuck").counter(NO_ROOM).getCount()).isPositive();
        assertThat(running.metrics.ofPipeline("well").counter(FOUND_BY_SCAN).getCount()).isOne();
        assertThat(lake.rows("stuck")).isEqualTo(3);
      } finally {
        released.complete(true);
      }
      lake.awaitRows("stuck", 15);
    }
  }

  @Test
  void aTableThatHangsInACommitIsStartedAgain() throws IOException {
    ManyTables lake = local();
    lake.set("stuckAfter", "500ms");
    lake.put("hangs/a.json", 1);
    lake.put("well/a.json", 1);
    var commits = new AtomicInteger();
    CommitListener hangsOnce =
        (files, at) -> {
          if (commits.getAndIncrement() == 0) {
            while (!Thread.currentThread().isInterrupted()) {
              LockSupport.park();
            }
          }
        };
    try (var log = new LogLines();
        ManyTables.Running running =
            lake.start(name -> name.equals("hangs") ? hangsOnce : (files, at) -> {})) {
      eventually(() -> assertThat(commits).hasPositiveValue());
      lake.put("hangs/b.json", 2);

      lake.awaitRows("hangs", 3);
      assertThat(log.all()).anyMatch(line -> line.contains("longer than stuckAfter"));
      assertThat(running.ended).isNotDone();
    }
  }

  @Test
  void aTableThatCannotStartOrFailsIsShownAndStartedAgainWhileTheOthersLoad() throws IOException {
    ManyTables lake = local();
    lake.put("blocked/a.json", 1);
    lake.put("crashes/a.json", 1);
    lake.put("starves/a.json", 1);
    lake.put("well/a.json", 1);
    Path inTheWay = Files.createDirectories(folder.resolve("lake")).resolve("blocked");
    Files.createFile(inTheWay);
    Set<String> committed = ConcurrentHashMap.newKeySet();
    try (var log = new LogLines();
        ManyTables.Running running =
            lake.start(
                name ->
                    (files, at) -> {
                      boolean isFirst = committed.add(name);
                      if (isFirst && name.equals("crashes")) {
                        throw new IllegalStateException("a bug");
                      } else if (isFirst && name.equals("starves")) {
                        throw new OutOfMemoryError("Java heap space");
                      }
                    })) {
      lake.awaitRows("well", 1);
      eventually(() -> assertThat(running.problem("blocked")).get().asString().contains("a file"));
      eventually(() -> assertThat(log.all()).anyMatch(line -> line.contains("a bug")));

      Files.delete(inTheWay);
      lake.put("crashes/b.json", 2);
      eventually(() -> assertThat(committed).contains("starves"));
      lake.put("starves/b.json", 2);
      lake.awaitRows("starves", 3);
      lake.awaitRows("blocked", 1);
      lake.awaitRows("crashes", 3);
      assertThat(running.roster.pipelines()).allMatch(each -> each.problem().isEmpty());
      assertThat(running.ended).isNotDone();
    }
  }

  @Test
  void aTableThatIsKeptBusyWithLargeFilesLetsAnothersSmallAndLargeOnesLand() throws Exception {
    ManyTables lake = local();
    // Over 4 MB, so that it needs one of Spark's slots.
    int large = 200_000;
    lake.put("busy/a.json", 1);
    lake.put("quiet/a.json", 1);
    try (ManyTables.Running running = lake.start()) {
      running.awaitScanned("busy", "quiet");
      Tally busy = running.roster.tables().get(0).tally();
      int written = 1;
      for (boolean first = true; first || lake.rows("quiet") < 3 + large; first = false) {
        assertThat(written).as("the busy table's files, while the other's waited").isLessThan(60);
        while (written < busy.allFiles() + 6) {
          lake.put("busy/%d.json".formatted(written++), large);
        }
        if (first) {
          lake.put("quiet/small.json", 2);
          lake.put("quiet/large.json", large);
        }
      }
    }
  }

  @Test
  void aTableIsLeftToAnotherDriverUntilThatStopsAndASuccessorEndsTheProcess() throws IOException {
    ManyTables lake = local();
    lake.put("one/a.json", 1);
    lake.put("two/a.json", 1);
    try (ManyTables.Running first = lake.start()) {
      first.awaitScanned("one", "two");
      try (ManyTables.Running visitor = lake.startOnly("one")) {
        visitor.awaitScanned(Metrics.LONE);
        lake.put("one/b.json", 2);
        lake.put("two/b.json", 2);
        eventually(
            () -> assertThat(first.problem("one")).get().asString().contains("goes on with it"));
        lake.awaitRows("one", 3);
        lake.awaitRows("two", 3);
        assertThat(visitor.ended).isNotDone();
      }
      lake.put("one/c.json", 4);
      lake.awaitRows("one", 7);
      assertThat(first.ended).isNotDone();

      try (ManyTables.Running second = lake.start()) {
        second.awaitScanned("one", "two");
        lake.put("one/d.json", 8);
        lake.put("two/d.json", 8);
        assertThat(first.ended)
            .failsWithin(Duration.ofMinutes(1))
            .withThrowableThat()
            .withMessageContaining("taken over most");
        lake.awaitRows("one", 15);
        lake.awaitRows("two", 11);
        assertThat(second.roster.pipelines()).allMatch(each -> each.problem().isEmpty());
      }
    }
  }
}
