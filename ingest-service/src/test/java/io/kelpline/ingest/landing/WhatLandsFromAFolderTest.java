package io.kelpline.ingest.landing;

import static io.kelpline.ingest.Rig.eventually;
import static io.kelpline.ingest.Rig.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.core.notice.Notice;
import io.kelpline.engine.schedule.Handover;
import io.kelpline.ingest.Shared;
import io.kelpline.testkit.LandingZone;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WhatLandsFromAFolderTest extends WhatLandsContract {
  @Override
  LandingZone newZone() {
    return LandingZone.folder(folder.resolve("in"));
  }

  @Test
  void aTouchAddsNothing() throws IOException {
    start();
    driver.load("a.json", ids(1));
    Files.setLastModifiedTime(Path.of(zone.path("a.json")), FileTime.fromMillis(0));

    assertThat(driver.sync("a.json")).containsExactly("a.json unchanged");
    assertThat(rig.tableIds()).containsExactly(1);
  }

  @Test
  void aHardLinkIsNoNewContentAndSettles() throws IOException {
    start();
    driver.load("a.json", ids(1));
    Files.createLink(Path.of(zone.path("b.json")), Path.of(zone.path("a.json")));
    driver.sync("a.json", "b.json");

    assertThat(driver.sync("a.json", "b.json")).isEmpty();
    assertThat(rig.tableIds()).containsExactly(1);
  }

  @Test
  void otherBytesWithAKnownInodeSizeAndTimeAreANewFile() throws IOException {
    start();
    driver.load("a.json", ids(1));
    Path reused = Path.of(zone.path("b.json"));
    zone.rename("a.json", "b.json");
    FileTime time = Files.getLastModifiedTime(reused);
    Files.setLastModifiedTime(Files.writeString(reused, ids(2)), time);

    assertThat(driver.sync("b.json")).containsExactly("b.json loaded");
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2);
  }

  @Test
  void theSameBytesInTheInodeOfADeletedFileAreANewFile() throws IOException {
    start();
    driver.load("a.json", ids(1));
    Path reused = deleteAndReuseInode("a.json");
    driver.sync("a.json");

    Files.move(Files.writeString(reused, ids(1)), Path.of(zone.path("b.json")));
    driver.sync("b.json");

    assertThat(rig.tableIds()).containsExactly(1, 1);
  }

  @Test
  void aFileThatLeftAndComesBackTouchedUnderAnotherNameAddsNothing() throws IOException {
    start();
    driver.load("a.json", ids(1));
    assumeBirthTimes();
    Path aside = Files.move(Path.of(zone.path("a.json")), folder.resolve("aside"));
    driver.sync("a.json");

    Files.move(
        Files.setLastModifiedTime(aside, FileTime.fromMillis(0)), Path.of(zone.path("b.json")));
    driver.sync("b.json");

    assertThat(rig.tableIds()).containsExactly(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNewFileThatBeginsLikeTheOneWhoseInodeItGotLoadsWhole(boolean deletionIsKnown)
      throws IOException {
    start();
    driver.load("a.json", ids(1));
    assumeBirthTimes();
    Path reused = deleteAndReuseInode("a.json");
    if (deletionIsKnown) {
      driver.sync("a.json");
    }
    Files.move(Files.writeString(reused, ids(1, 2)), Path.of(zone.path("b.json")));

    assertThat(driver.sync("b.json")).containsExactly("b.json loaded");
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 1, 2);
  }

  @Test
  void aNewFileDoesNotWaitForTheNameWhoseInodeItGot() throws IOException {
    start("onChange", "replace");
    driver.load("a.json", ids(1));
    assumeBirthTimes();
    Path reused = deleteAndReuseInode("a.json");
    Files.move(Files.writeString(reused, ids(2)), Path.of(zone.path("b.json")));
    zone.put("a.json", ids(3));

    // As while a column's type is changed, no rows can be replaced.
    var rewrite = (ReentrantReadWriteLock) driver.committer.table().rewriteLock();
    Handover replacement;
    rewrite.writeLock().lock();
    try {
      replacement = driver.hand(driver.notice("a.json"));
      eventually(() -> assertThat(rewrite.hasQueuedThreads()).isTrue());
      assertThat(driver.sync("b.json")).containsExactly("b.json loaded");
    } finally {
      rewrite.writeLock().unlock();
    }

    driver.landedBy(replacement);
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(2, 3);
  }

  private void assumeBirthTimes() throws IOException {
    Path probe = Files.createFile(folder.resolve("probe"));
    Files.setLastModifiedTime(probe, FileTime.fromMillis(0));
    assumeThat(Files.getAttribute(probe, "creationTime")).isNotEqualTo(FileTime.fromMillis(0));
  }

  /** A new, hidden file, in the deleted one's inode if the file system gives that out again. */
  private Path deleteAndReuseInode(String name) throws IOException {
    Path old = Path.of(zone.path(name));
    Object inode = Files.getAttribute(old, "unix:ino");
    // The kernel's clock for files may tick only every 10 ms.
    Instant nextTick = Files.getLastModifiedTime(old).toInstant().plusMillis(30);
    eventually(() -> assertThat(Instant.now()).isAfter(nextTick));
    Files.delete(old);
    for (int tries = 0; ; tries++) {
      Path made = Files.createFile(old.resolveSibling("." + tries));
      if (Files.getAttribute(made, "unix:ino").equals(inode) || tries == 500) {
        return made;
      }
    }
  }

  @Test
  void aFileInAReusedInodeIsStillFollowedAfterTheOldFilesDeletionIsNoted() throws IOException {
    start();
    driver.load("old.json", ids(1));
    zone.rename("old.json", "new.json");
    Files.writeString(Path.of(zone.path("new.json")), ids(22));
    driver.sync("new.json");
    driver.sync("old.json");
    zone.rename("new.json", "renamed.json");
    driver.sync("renamed.json");

    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 22);
  }

  @Test
  void theCommonestFormatOfTheFirstBatchIsKept() throws IOException {
    start("schema", "id BIGINT");
    zone.put("manifest.json", ids(9));
    zone.put("a.csv", "id\n1\n");

    assertThat(driver.sync("manifest.json", "a.csv"))
        .containsExactlyInAnyOrder("manifest.json skipped", "a.csv loaded");
    assertThat(driver.load("later.json", ids(8))).containsExactly("later.json skipped");
  }

  @Test
  void aNamedFormatTakesFilesWithoutAnExtension() throws IOException {
    start("format", "json");

    assertThat(driver.load("part-0", ids(1))).containsExactly("part-0 loaded");
    assertThat(driver.load("other.parquet", "PAR1")).containsExactly("other.parquet skipped");
  }

  @Test
  void maxBytesPerTriggerSplitsABatchIntoCommits() throws IOException {
    start("maxBytesPerTrigger", "20");
    List.of(1, 2, 3, 4, 5).forEach(id -> zone.put(id + ".json", ids(id)));
    driver.sync("1.json", "2.json", "3.json", "4.json", "5.json");

    assertThat(
            rig.history().stream()
                .collect(Collectors.groupingBy(FileRecord::tableVersion, Collectors.counting()))
                .values())
        .containsExactlyInAnyOrder(2L, 2L, 1L);
  }

  @Test
  void aLargeCsvWithLineBreaksInQuotesIsNotCutInsideThem() throws IOException {
    start("schemaHints", "id BIGINT");
    String row = "%d,\"" + "7,x\n".repeat(500) + "\"\n";
    driver.load(
        "a.csv",
        "id,text\n"
            + IntStream.range(0, 9_000).mapToObj(row::formatted).collect(Collectors.joining()));

    assertThat(rig.tableIds().stream().sorted().toList())
        .isEqualTo(IntStream.range(0, 9_000).boxed().toList());
  }

  @Test
  void aColumnThatFirstAppearsAtTheEndOfALargeFileIsAdded() throws IOException {
    start();
    String line = "{\"id\":1,\"text\":\"" + "x".repeat(2_000) + "\"}\n";
    driver.load("a.json", line.repeat(9_000) + "{\"id\":2,\"late\":true}\n");

    assertThat(rig.sql("SELECT count(*), count(late), count(_rescued_data) FROM t"))
        .containsExactly("9001|1|0");
  }

  @Test
  void aSparkJobRerunInOverwriteModeIsMirrored() throws IOException {
    rig.with("onChange", "replace").with("onDelete", "remove");
    Shared.spark().range(1, 4).write().parquet(zone.path("job"));
    rig.once();
    Shared.spark().range(3, 6).write().mode("overwrite").parquet(zone.path("job"));
    rig.once();

    assertThat(rig.tableIds()).containsExactlyInAnyOrder(3, 4, 5);
  }

  @Test
  void aStrayFileInAReusedInodeIsSkipped() throws IOException {
    start();
    driver.load("a.json", ids(1));
    zone.rename("a.json", "notes.txt");
    Files.writeString(Path.of(zone.path("notes.txt")), ids(22));
    assertThat(driver.sync("notes.txt")).containsExactly("notes.txt skipped");
    assertThat(rig.tableIds()).containsExactly(1);
  }

  @Test
  void aFolderThatMayNotBeEnteredHoldsUpNothingAndLosesNoRows() throws IOException {
    start("onDelete", "remove");
    driver.load("closed/a.json", ids(1));
    driver.load("closed/b.json", ids(2));
    zone.append("closed/a.json", ids(3));
    zone.put("c.json", ids(4));
    List<Notice.File> notices = List.of(driver.notice("closed/a.json"), driver.notice("c.json"));
    Path closed = Files.setPosixFilePermissions(Path.of(zone.path("closed")), Set.of());
    assumeFalse(Files.isReadable(closed), "root may enter any folder");

    driver.ingest(notices.get(0), notices.get(1), driver.deletion("closed/b.json"));
    assertThat(driver.landed).contains("closed/a.json failed", "c.json loaded");
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 4);
  }
}
