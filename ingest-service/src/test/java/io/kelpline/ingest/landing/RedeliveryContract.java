package io.kelpline.ingest.landing;

import static io.kelpline.ingest.Rig.eventually;
import static io.kelpline.ingest.Rig.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Status;
import io.kelpline.ingest.Driver;
import io.kelpline.ingest.Rig;
import io.kelpline.testkit.LandingZone;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What becomes of a delivery that comes again, with default options, on every kind of store. */
abstract class RedeliveryContract {
  @TempDir Path folder;
  Rig rig;
  LandingZone zone;
  Driver driver;

  abstract LandingZone newZone();

  @BeforeEach
  void makeRig() {
    zone = newZone();
    rig = new Rig(zone, Rig.tableIn(folder));
  }

  void start(String... options) {
    stop();
    for (int i = 0; i < options.length; i += 2) {
      rig.with(options[i], options[i + 1]);
    }
    driver = rig.driver();
  }

  @AfterEach
  void stop() {
    if (driver != null) {
      driver.close();
      driver = null;
    }
  }

  void assertIds(Integer... ids) throws IOException {
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(ids);
  }

  /** Writes a job's folder as an overwrite does, and announces its parts. */
  @CanIgnoreReturnValue
  List<String> runJob(String run, String... parts) throws IOException {
    String[] names = writeParts(run, parts);
    zone.put("job/_SUCCESS", "");
    driver.scheduler.jobFolders().sawMarkerIn(zone.path("job"));
    return driver.sync(names);
  }

  String[] writeParts(String run, String... parts) throws IOException {
    if (driver.resources.store().stat(zone.path("job/_SUCCESS")).isPresent()) {
      zone.delete("job");
    }
    String[] names = new String[parts.length];
    for (int i = 0; i < parts.length; i++) {
      names[i] = "job/part-%d-%s.json".formatted(i, run);
      zone.put(names[i], parts[i]);
    }
    return names;
  }

  @Test
  void aCorrectionIsHeldWithItsCountsUntilItReplacesTheRowsItWasComparedWith() throws IOException {
    start();
    driver.load("a.json", ids(7, 8));
    driver.load("a.json", ids(1, 999, 3));

    assertThat(driver.load("a.json", ids(1, 99))).containsExactly("a.json held");
    assertIds(7, 8, 1, 999, 3);
    assertThat(rig.history().get(2).reason().text())
        .contains("1 of the 3 rows", "1 more", "--as replace", "--as append");

    assertThat(driver.settle("replace")).containsExactly("a.json loaded");
    assertIds(7, 8, 1, 99);
    assertThat(driver.held()).isEmpty();
    eventually(() -> assertThat(Path.of(rig.table.path(), "_held")).isEmptyDirectory());
  }

  @Test
  void aHeldVersionOutlastsAnOverwriteARestartAndAWiderColumn() throws IOException {
    start();
    driver.load("a.json", "{\"id\":1,\"price\":10}\n{\"id\":2,\"price\":20}\n");
    driver.load("a.json", "{\"id\":1,\"price\":10}\n{\"id\":3,\"price\":30}\n");
    driver.load("b.json", "{\"id\":5,\"price\":10.5}\n");
    assertThat(driver.load("a.json", "{\"id\":3,\"price\":30.0}\n")).containsExactly("a.json held");
    assertThat(driver.load("a.json", ids(7))).containsExactly("a.json loaded");
    start();

    driver.settle("replace");

    assertIds(3, 5, 7);
  }

  @Test
  void aCumulativeExportAddsOnlyItsNewRowsInAPlainAppend() throws IOException {
    start();
    driver.load("a.json", ids(2, 1, 1));

    driver.load("a.json", ids(3, 1, 2, 1, 1));

    assertIds(1, 1, 1, 2, 3);
    assertThat(rig.actions(rig.version().number())).contains("add").doesNotContain("remove");
    assertThat(driver.load("a.json", ids(1, 1, 1, 2, 3))).containsExactly("a.json unchanged");
    assertThat(rig.history()).extracting(FileRecord::rows).containsExactly(3L, 2L, 0L);
  }

  @Test
  void aMoveByCopyAndDeleteIsARename() throws IOException {
    start();
    driver.load("a.json", ids(1, 2));
    zone.put("archive/a.json", ids(1, 2));
    zone.delete("a.json");

    driver.sync("archive/a.json");

    assertIds(1, 2);
    assertThat(rig.history())
        .extracting(FileRecord::status, FileRecord::rows)
        .containsExactly(tuple(Status.UNCHANGED, 0L), tuple(Status.LOADED, 2L));
  }

  @Test
  void aCopyIsHeldUntilItsOriginalGoes() throws Exception {
    start();
    driver.load("a.json", ids(1, 2));
    assertThat(driver.load("archive/a.json", ids(1, 2))).containsExactly("archive/a.json held");

    zone.delete("a.json");
    driver.sync("a.json");

    eventually(() -> assertThat(driver.held()).isEmpty());
    assertIds(1, 2);
  }

  @Test
  void aJobThatIsRunAgainHasEachRowOnceAndInOneCommit() throws IOException {
    start();
    runJob("aa", ids(1, 2), ids(3));
    long before = rig.version().number();

    runJob("bb", ids(4, 3), ids(2), ids(1));

    assertIds(1, 2, 3, 4);
    assertThat(rig.history())
        .filteredOn(record -> record.path().endsWith("-bb.json"))
        .extracting(FileRecord::tableVersion)
        .hasSize(3)
        .containsOnly(rig.version().number())
        .doesNotContain(before);
  }

  @Test
  void aJobsNextDayIsAddedAndItsCorrectionReplacesThatDayAlone() throws IOException {
    start();
    runJob("aa", ids(1, 2), ids(3));
    runJob("bb", ids(4), ids(5, 6));
    assertIds(1, 2, 3, 4, 5, 6);

    assertThat(runJob("cc", ids(5, 4), ids(60)))
        .hasSize(2)
        .allMatch(entry -> entry.endsWith("held"));
    assertThat(runJob("dd", ids(60, 61))).containsExactly("job/part-0-dd.json held");
    assertIds(1, 2, 3, 4, 5, 6);

    driver.settle("replace");
    assertIds(1, 2, 3, 60, 61);
  }
}
