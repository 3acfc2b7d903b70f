package io.kelpline.ingest;

import static io.kelpline.ingest.Rig.ids;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.servers.SeaweedServer;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Goes on with a pipeline that release 0.1.0 began. The README beside its files describes them. */
@NeedsSeaweedFs
class UpgradeTest {
  private final List<Integer> expectedIds =
      new ArrayList<>(
          List.of(1, 2, 3, 4, 6, 7, 10, 11, 12, 101, 102, 103, 104, 106, 107, 110, 111, 112));
  @TempDir Path folder;
  private Rig rig;

  // One test, since each step changes the filer, which is slow to start.
  @Test
  void aTableOfRelease010GoesOnWhereItStopped() throws IOException {
    unpack("table");
    try (var filer = SeaweedServer.start(SeaweedServer.find().orElseThrow(), unpack("filer"))) {
      rig =
          new Rig(LandingZone.filer(filer, "/in"), Rig.tableIn(folder))
              .with("format", "json")
              .with("onChange", "replace")
              .with("filerMoved", "true");
      assertTheRows();

      aStartServesTheWaitingRetryAndLoadsNothingElse();
      changedFilesAreComparedWithWhatWasLoaded();
      aPlainRetryTakesTheFailedFileAndNotTheOneLeftOut();
    }
  }

  private void aStartServesTheWaitingRetryAndLoadsNothingElse() throws IOException {
    assertThat(rig.once()).containsExactly("early/too-long.json loaded");
    expectedIds.add(8);
    assertTheRows();
  }

  private void changedFilesAreComparedWithWhatWasLoaded() throws IOException {
    change("early/", 0);
    change("late/", 100);
    assertThat(rig.once()).noneMatch(entry -> entry.contains("too-long"));
    assertTheRows();
    assertThat(rig.history())
        .filteredOn(record -> record.path().endsWith("/blocks.json") && record.sequence() > 0)
        .as("only the new row of a grown file is loaded")
        .hasSize(2)
        .allMatch(record -> record.rows() == 1);
  }

  private void change(String files, int base) {
    rig.zone.append(files + "grown.json", ids(base + 20));
    rig.zone.append(files + "blocks.json", ids(base + 21));
    rig.zone.rename(files + "loaded.json", files + "moved.json");
    rig.zone.put(files + "replaced.json", ids(base + 22));
    // Its rows are in the table under its old name.
    rig.zone.put(files + "new-name.json", ids(base + 23));
    expectedIds.addAll(List.of(base + 20, base + 21, base + 22, base + 23));
    expectedIds.removeAll(List.of(base + 6, base + 2));
  }

  private void aPlainRetryTakesTheFailedFileAndNotTheOneLeftOut() throws IOException {
    Files.writeString(
        Files.createDirectories(folder.resolve("table/_kelpline/requests")).resolve("all.json"),
        "{\"format\":1,\"kind\":\"RETRY\",\"path\":null,\"since\":0}");
    assertThat(rig.once())
        .contains("late/too-long.json loaded")
        .noneMatch(entry -> entry.startsWith("left-out"));
    expectedIds.add(108);
    assertTheRows();
  }

  private void assertTheRows() throws IOException {
    assertThat(rig.tableIds()).containsExactlyInAnyOrderElementsOf(expectedIds);
  }

  private Path unpack(String name) throws IOException {
    Path root = folder.resolve(name);
    try (var zip =
        new ZipInputStream(
            requireNonNull(getClass().getResourceAsStream("/release-0.1.0/" + name + ".zip")))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Path file = root.resolve(entry.getName());
        Files.createDirectories(file.getParent());
        Files.copy(zip, file);
      }
    }
    return root;
  }
}
