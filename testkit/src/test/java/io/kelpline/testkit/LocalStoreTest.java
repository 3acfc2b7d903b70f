package io.kelpline.testkit;

import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kelpline.core.DownException;
import io.kelpline.core.RefusedException;
import io.kelpline.core.local.LocalStore;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoreEvent;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.UnreadableFileException;
import io.kelpline.core.store.VersionGoneException.Fate;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalStoreTest extends FileStoreContract {
  @TempDir Path temp;

  @Override
  protected LandingZone newZone() {
    return LandingZone.folder(temp.resolve("in"));
  }

  @Override
  protected FileStore open(Location source) {
    return new LocalStore(source);
  }

  private Path file(String name) {
    return Path.of(zone.path(name));
  }

  @Test
  void linksAndFifosAreNeitherFilesNorFolders() throws Exception {
    Path outside = Files.createDirectory(temp.resolve("outside"));
    Files.writeString(outside.resolve("secret"), "s");
    try (RecordedWatch watch = RecordedWatch.of(store)) {
      Files.createSymbolicLink(file("folder"), outside);
      Files.createSymbolicLink(file("file"), outside.resolve("secret"));
      assertThat(new ProcessBuilder("mkfifo", zone.path("fifo")).start().waitFor()).isZero();
      zone.append("last", "1");

      StoredFile last = watch.awaitFile(zone.path("last"), 1);
      assertThat(watch.changes()).extracting(StoredFile::path).containsOnly(last.path());
      assertThat(list(store, zone.source().path())).containsExactly(stat("last"));
    }
    assertThat(list(store, zone.path("folder"))).isEmpty();
    for (String name : List.of("file", "folder/secret", "fifo")) {
      assertThat(store.stat(zone.path(name))).isEmpty();
    }
  }

  @Test
  void aFolderReplacedByALinkToItselfIsNotReadThrough() throws IOException {
    StoredFile file = put("day/a.csv", "1");
    Files.createSymbolicLink(file("day"), Files.move(file("day"), temp.resolve("moved")));

    assertGone(() -> text(store, file), Fate.DELETED);
    assertThat(store.delete(file)).isFalse();
  }

  @Test
  void aRewriteInPlaceDuringAReadWithholdsTheLastBytes() throws IOException {
    StoredFile file = put("a.csv", "one");
    try (InputStream in = store.read(file, 0, 3, FileStore.Pin.EXACT)) {
      assertThat(in.read()).isEqualTo('o');
      Files.writeString(file("a.csv"), "other", WRITE);

      assertGone(in::readAllBytes, Fate.OVERWRITTEN);
    }
  }

  @Test
  void namesThatAreNotUtf8AreToldApartAndRead() throws IOException {
    String root = file("").toUri().toString();
    try (RecordedWatch watch = RecordedWatch.of(store)) {
      Files.createDirectory(Path.of(URI.create(root + "d%FC")));
      Files.writeString(Path.of(URI.create(root + "d%FC/caf%E9.csv")), "acute");
      Files.writeString(Path.of(URI.create(root + "d%FC/caf%E8.csv")), "grave");

      StoredFile acute = watch.awaitFile(zone.path("d\uFFFDFC/caf\uFFFDE9.csv"), 5);
      assertThat(text(store, acute)).isEqualTo("acute");
    }
    List<String> contents = new ArrayList<>();
    for (Entry entry : list(store, list(store, zone.source().path()).get(0).path())) {
      contents.add(text(store, (StoredFile) entry));
    }
    assertThat(contents).containsExactlyInAnyOrder("acute", "grave");
    assertThat(text(store, put("real\uFFFDE9", "literal"))).isEqualTo("literal");
  }

  @Test
  void anUnreadableFileOrFolderSaysSo() throws IOException {
    StoredFile file = put("a.csv", "1");
    zone.put("lost+found/b.csv", "2");
    Files.setPosixFilePermissions(file("a.csv"), Set.of());
    Files.setPosixFilePermissions(file("lost+found"), Set.of());
    assumeFalse(Files.isReadable(file("a.csv")), "root can read everything");

    assertThatThrownBy(() -> text(store, file))
        .isInstanceOf(UnreadableFileException.class)
        .hasMessageContaining("permission denied");
    assertThatThrownBy(() -> list(store, zone.path("lost+found")))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll(zone.path("lost+found"), "permission denied");
    assertThatThrownBy(() -> store.stat(zone.path("lost+found/b.csv")))
        .isInstanceOf(UnreadableFileException.class);
  }

  @Test
  void aPathThatIsTooLongFailsItsFolderLastAndStopsNoWatch() throws IOException {
    String deep = "deep";
    while (zone.path(deep).length() < 3_900) {
      deep += "/" + "d".repeat(100);
    }
    String folder = zone.path(deep + "/day");
    String longName = "n".repeat(250);
    // Only a rename can make such a path.
    zone.put("day/" + longName + "/a.csv", "1");
    List.of("a", "b", "y", "z").forEach(name -> zone.put("day/" + name, "1"));
    Files.createDirectories(file(deep));
    Files.move(file("day"), Path.of(folder));
    try (RecordedWatch watch = RecordedWatch.of(store);
        FileStore.Listing listing = store.list(folder)) {
      for (int delivered = 0; delivered < 4; delivered++) {
        assertThat(listing.next()).isInstanceOf(StoredFile.class);
      }
      assertThatThrownBy(listing::next)
          .isInstanceOf(RefusedException.class)
          .hasMessageContainingAll("the folder " + folder, "too long", "shorter path");
      assertThatThrownBy(() -> store.stat(folder + "/" + longName + "/a.csv"))
          .isInstanceOf(UnreadableFileException.class);
      assertThat(store.stat(zone.path("n".repeat(300)))).isEmpty();

      zone.put("last", "1");
      watch.awaitFile(zone.path("last"), 1);
      assertThat(watch.all(StoreEvent.Lost.class)).isEmpty();
    } finally {
      Files.move(Path.of(folder), file("day"));
    }
  }

  @Test
  void aFolderMovedInIsReportedAndOneMovedOutIsALoss() throws IOException {
    LandingZone.folder(temp.resolve("staging")).put("deep/a.csv", "1");
    try (RecordedWatch watch = RecordedWatch.of(store)) {
      Files.move(temp.resolve("staging"), file("day"));
      watch.awaitFile(zone.path("day/deep/a.csv"), 1);
      assertThat(watch.all(StoreEvent.Lost.class)).isEmpty();

      Files.move(file("day"), temp.resolve("away"));
      watch.awaitEvent(StoreEvent.Lost.class, loss -> true);
    }
  }

  @Test
  void aVanishedRootIsAnOutageAndNoDeletion() throws IOException {
    StoredFile file = put("a.csv", "1");
    try (RecordedWatch watch = RecordedWatch.of(store)) {
      Files.move(file(""), temp.resolve("away"));

      assertThat(watch.awaitEnd()).isInstanceOf(IOException.class);
    }
    assertThatThrownBy(() -> store.stat(file.path())).isExactlyInstanceOf(DownException.class);
    assertThatThrownBy(store::check).hasMessageContaining("is gone");
  }

  @Test
  void aReplacedRootEndsTheWatch() throws IOException {
    try (RecordedWatch watch = RecordedWatch.of(store)) {
      Files.delete(file(""));
      Files.createDirectory(file(""));

      assertThat(watch.awaitEnd()).isInstanceOf(IOException.class);
    }
  }

  @Test
  void movesToAnotherVolume() throws IOException {
    Path other = Path.of("/dev/shm");
    assumeTrue(
        Files.isWritable(other) && !Files.getFileStore(other).equals(Files.getFileStore(temp)));
    Path archive = Files.createTempDirectory(other, "kelpline");
    try {
      assertThat(store.move(put("a.csv", "one"), archive + "/a.csv")).isTrue();

      assertThat(archive.resolve("a.csv")).hasContent("one");
      assertThat(file("a.csv")).doesNotExist();
    } finally {
      Files.deleteIfExists(archive.resolve("a.csv"));
      Files.delete(archive);
    }
  }
}
