package io.kelpline.simulation.world;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SyncedStateTest {
  private interface Writer {
    void write(Path file, SyncedState disk) throws IOException;
  }

  @TempDir Path folder;

  /** What a file may hold after a power cut. */
  private Set<String> outcomesOf(Writer writer) throws IOException {
    Set<String> outcomes = new TreeSet<>();
    var random = new SplittableRandom(1);
    for (int cut = 0; cut < 40; cut++) {
      Path root = Files.createDirectory(folder.resolve("disk" + cut));
      var disk = new SyncedState(root, Files.createDirectory(folder.resolve("kept" + cut)));
      Path file = root.resolve("a");
      writer.write(file, disk);
      disk.loseSome(random);
      outcomes.add(Files.exists(file) ? Files.readString(file) : "gone");
    }
    return outcomes;
  }

  private static void writeDurably(Path file, SyncedState disk) throws IOException {
    disk.sync(Files.writeString(file, "12"));
    disk.sync(file.getParent());
  }

  @Test
  void whatWasSyncedWithItsNameStays() throws IOException {
    assertThat(outcomesOf(SyncedStateTest::writeDurably)).containsExactly("12");
  }

  @Test
  void aFileWhoseFolderWasNotSyncedMayBeGone() throws IOException {
    assertThat(outcomesOf((file, disk) -> disk.sync(Files.writeString(file, "12"))))
        .containsExactly("12", "gone");
  }

  @Test
  void aFileThatWasNotSyncedMayBeCut() throws IOException {
    assertThat(outcomesOf((file, disk) -> disk.sync(Files.writeString(file, "12").getParent())))
        .containsExactly("", "1", "12");
  }

  @Test
  void aDeletedFileMayBeBack() throws IOException {
    assertThat(
            outcomesOf(
                (file, disk) -> {
                  writeDurably(file, disk);
                  Files.delete(file);
                }))
        .containsExactly("12", "gone");
  }

  @Test
  void aReplacedFileMayBeBack() throws IOException {
    assertThat(
            outcomesOf(
                (file, disk) -> {
                  writeDurably(file, disk);
                  Path draft = Files.writeString(file.resolveSibling("draft"), "34");
                  disk.sync(draft);
                  Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
                }))
        .containsExactly("12", "34");
  }
}
