package io.kelpline.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.FileStore.Pin;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoreEvent;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.VersionGoneException;
import io.kelpline.core.store.VersionGoneException.Fate;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What every {@link FileStore} must do. */
@SuppressWarnings("NullAway.Init")
public abstract class FileStoreContract {
  protected LandingZone zone;
  protected FileStore store;

  /** An empty zone, beside whose root a test may make other folders. */
  protected abstract LandingZone newZone();

  protected abstract FileStore open(Location source);

  /** Every entry of a folder. */
  public static List<Entry> list(FileStore store, String folder) throws IOException {
    List<Entry> entries = new ArrayList<>();
    try (FileStore.Listing listing = store.list(folder)) {
      for (Entry entry = listing.next(); entry != null; entry = listing.next()) {
        entries.add(entry);
      }
    }
    return entries;
  }

  /** All of exactly this version. */
  public static byte[] bytes(FileStore store, StoredFile file) throws IOException {
    try (InputStream in = store.read(file, 0, file.size(), Pin.EXACT)) {
      return in.readAllBytes();
    }
  }

  public static String text(FileStore store, StoredFile file) throws IOException {
    return new String(bytes(store, file), UTF_8);
  }

  @BeforeEach
  void openStore() {
    zone = newZone();
    store = open(zone.source());
  }

  @AfterEach
  void closeStore() {
    store.close();
  }

  @Test
  void anEventALookupAndAListingAgree() throws IOException {
    store.check();
    try (RecordedWatch watch = RecordedWatch.of(store)) {
      zone.put("day/a.csv", "id\n1\n");

      StoredFile announced = watch.awaitFile(zone.path("day/a.csv"), 5);
      StoredFile listed = (StoredFile) list(store, zone.path("day")).get(0);
      assertThat(List.of(stat("day/a.csv"), listed))
          .allSatisfy(
              file ->
                  assertThat(file)
                      .usingRecursiveComparison()
                      .ignoringFields("changedAt")
                      .isEqualTo(announced));
      assertThat(watch.events().get(0)).isInstanceOf(StoreEvent.Subscribed.class);
      assertThat(text(store, announced)).isEqualTo("id\n1\n");
    }
  }

  @Test
  void listsOneLevel() throws IOException {
    StoredFile file = put("a.csv", "1");
    zone.put("day/b.csv", "2");

    assertThat(list(store, zone.source().path()))
        .containsExactlyInAnyOrder(file, new Entry.Folder(zone.path("day")));
    assertThat(list(store, zone.path("nowhere"))).isEmpty();
    assertThat(list(store, file.path())).isEmpty();
  }

  @Test
  void findsOnlyFilesBelowTheRoot() throws IOException {
    zone.put("day/b.csv", "2");
    sibling("put").put("x.csv", "3");

    for (String name : List.of("day", "none", "day/b.csv/c", "day/../day/b.csv", "x".repeat(300))) {
      assertThat(store.stat(zone.path(name))).as(name).isEmpty();
    }
    assertThat(store.stat(sibling("put").path("x.csv"))).isEmpty();
  }

  @Test
  void namesAreKeptExactly() throws IOException {
    try (RecordedWatch watch = RecordedWatch.of(store)) {
      for (String name :
          List.of("a b+c%20d.csv", "#?:[{*\\;&=.csv", "zürich+日本 🌊/é%41.csv", "x\ny ")) {
        zone.put(name, "abc");

        assertThat(text(store, watch.awaitFile(zone.path(name), 3))).isEqualTo("abc");
        assertThat(list(store, zone.path(name).replaceFirst("/[^/]*$", ""))).contains(stat(name));
      }
    }
  }

  @Test
  void aRenameKeepsVersionAndOriginAndReportsTheNewPathFirst() throws IOException {
    StoredFile before = put("a.csv", "1");
    zone.put("done/other.csv", "2");
    try (RecordedWatch watch = RecordedWatch.of(store)) {
      zone.rename("a.csv", "done/b.csv");

      StoreEvent removal = watch.awaitRemoval(before.path());
      StoredFile after = watch.awaitFile(zone.path("done/b.csv"), 1);
      assertThat(after.version()).isEqualTo(before.version());
      assertThat(after.origin()).isEqualTo(before.origin());
      assertThat(watch.events()).last().isEqualTo(removal);
    }
  }

  @Test
  void aRenamedFolderReportsItsFilesAndStaysWatched() {
    zone.put("old/deep/a.csv", "1");
    try (RecordedWatch watch = RecordedWatch.of(store)) {
      zone.rename("old", "new");
      watch.awaitFile(zone.path("new/deep/a.csv"), 1);
      watch.awaitRemoval(zone.path("old/deep/a.csv"));

      zone.put("new/deep/b.csv", "22");
      watch.awaitFile(zone.path("new/deep/b.csv"), 2);
    }
  }

  @Test
  void deletionsAreReported() {
    zone.put("a.csv", "1");
    zone.put("day/b.csv", "2");
    try (RecordedWatch watch = RecordedWatch.of(store)) {
      zone.delete("a.csv");
      zone.delete("day");

      watch.awaitRemoval(zone.path("a.csv"));
      watch.awaitRemoval(zone.path("day/b.csv"));
    }
  }

  @Test
  void aFolderWhoseNameStartsLikeTheRootIsNotWatched() {
    try (RecordedWatch watch = RecordedWatch.of(store)) {
      sibling("put").put("x.csv", "1");
      zone.put("a.csv", "1");

      watch.awaitFile(zone.path("a.csv"), 1);
      assertThat(watch.changes()).allMatch(file -> zone.source().contains(file.path()));
    }
  }

  @Test
  void anInterruptEndsTheWatch() {
    RecordedWatch watch = RecordedWatch.of(store);
    watch.close();

    assertThat(watch.awaitEnd()).isInstanceOf(InterruptedException.class);
  }

  @Test
  void readsAnyRange() throws IOException {
    byte[] content = new byte[5 << 20];
    new Random(1).nextBytes(content);
    zone.put("big.bin", content);
    StoredFile file = stat("big.bin");

    int end = content.length;
    int[][] ranges = {{0, end}, {0, 1}, {7, 7}, {(4 << 20) - 5, (4 << 20) + 5}, {end - 3, end}};
    for (int[] range : ranges) {
      try (InputStream in = store.read(file, range[0], range[1], Pin.EXACT)) {
        byte[] expected = Arrays.copyOfRange(content, range[0], range[1]);
        assertThat(Arrays.mismatch(in.readAllBytes(), expected)).isEqualTo(-1);
      }
    }
    assertThat(bytes(store, put("empty", ""))).isEmpty();
  }

  @Test
  void anOverwrittenOrDeletedVersionIsNotRead() throws IOException {
    StoredFile first = put("a.csv", "one");
    StoredFile empty = put("empty.csv", "");
    StoredFile second = put("a.csv", "two");
    zone.put("empty.csv", "full");

    assertGone(() -> text(store, first), Fate.OVERWRITTEN);
    assertGone(() -> store.read(first, 1, 2, Pin.PREFIX).readAllBytes(), Fate.OVERWRITTEN);
    assertGone(() -> text(store, empty), Fate.OVERWRITTEN);
    zone.delete("a.csv");
    assertGone(() -> text(store, second), Fate.DELETED);
    zone.put("a.csv/now-a-folder", "1");
    assertGone(() -> text(store, second), Fate.DELETED);
  }

  @Test
  void aGrownFileKeepsItsOriginAndGivesItsPrefix() throws IOException {
    zone.append("log", "one\n");
    StoredFile before = stat("log");
    zone.append("log", "two\n");

    assertThat(stat("log").origin()).isEqualTo(before.origin());
    assertThat(stat("log").completeness()).isEqualTo(StoredFile.Completeness.UNKNOWN);
    assertGone(() -> text(store, before), Fate.OVERWRITTEN);
    try (InputStream in = store.read(before, 0, 4, Pin.PREFIX)) {
      assertThat(new String(in.readAllBytes(), UTF_8)).isEqualTo("one\n");
    }
  }

  @Test
  void deletesOnlyTheVersionThatWasNamed() throws IOException {
    StoredFile first = put("a.csv", "one");
    StoredFile second = put("a.csv", "two");

    assertThat(store.delete(first)).isFalse();
    assertThat(text(store, second)).isEqualTo("two");
    assertThat(store.delete(second)).isTrue();
    assertThat(store.stat(second.path())).isEmpty();
    assertThat(store.delete(second)).isFalse();
  }

  @Test
  void movesOnlyTheVersionThatWasNamedAndOverwritesNothing() throws IOException {
    String target = zone.source().path() + "-archive/day/a.csv.gz";
    StoredFile stale = put("a.csv.gz", "zero");
    StoredFile first = put("a.csv.gz", "one");

    assertThat(store.move(stale, target)).isFalse();
    assertThat(store.move(first, target)).isTrue();
    StoredFile second = put("a.csv.gz", "two");
    assertThat(store.move(second, target)).isTrue();

    assertThat(store.stat(first.path())).isEmpty();
    try (FileStore archive = open(sibling("-archive").source())) {
      String marked = target.replace("a.csv", "a." + second.version() + ".csv");
      assertThat(text(archive, archive.stat(target).orElseThrow())).isEqualTo("one");
      assertThat(text(archive, archive.stat(marked).orElseThrow())).isEqualTo("two");
    }
  }

  /** A zone whose root has the name of this one and a suffix. */
  protected LandingZone sibling(String suffix) {
    Location source = zone.source();
    return source.isLocal()
        ? LandingZone.folder(Path.of(source.path() + suffix))
        : new FilerZone(source.addresses().get(0), source.path() + suffix, "");
  }

  protected StoredFile put(String name, String content) throws IOException {
    zone.put(name, content);
    return stat(name);
  }

  protected StoredFile stat(String name) throws IOException {
    return store.stat(zone.path(name)).orElseThrow();
  }

  protected static void assertGone(ThrowingCallable read, Fate fate) {
    assertThatThrownBy(read)
        .isInstanceOfSatisfying(
            VersionGoneException.class, gone -> assertThat(gone.fate()).isEqualTo(fate));
  }
}
