package io.kelpline.filer;

import static io.kelpline.core.store.StoredFile.Completeness.PROVEN;
import static io.kelpline.core.store.StoredFile.Completeness.UNKNOWN;
import static io.kelpline.testkit.FileStoreContract.list;
import static io.kelpline.testkit.FileStoreContract.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kelpline.core.options.Options;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.StoreEvent;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.VersionGoneException;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;
import io.kelpline.testkit.RecordedWatch;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Skipped where FUSE is not to be had, as in most containers. */
@NeedsSeaweedFs
class MountWriterTest {
  @TempDir static Path temp;
  private static Path mount;
  private static Process weed;
  private static LandingZone zone;
  private static FilerStore store;
  private static RecordedWatch watch;

  @BeforeAll
  static void mount() throws IOException {
    skipUnless(Files.isWritable(Path.of("/dev/fuse")), "no /dev/fuse");
    zone = LandingZone.filer();
    zone.put("uploaded", "one");
    store = new FilerStore(zone.source(), Options.defaults());
    watch = RecordedWatch.of(store);
    mount = Files.createDirectory(temp.resolve("mount"));
    weed =
        new ProcessBuilder(
                SeaweedServer.find().orElseThrow().toString(),
                "mount",
                "-filer=" + zone.source().addresses().get(0),
                "-filer.path=" + zone.source().path(),
                "-dir=" + mount,
                "-cacheDir=" + temp,
                "-allowOthers=false",
                "-localSocket=" + temp.resolve("socket"))
            .redirectErrorStream(true)
            .redirectOutput(temp.resolve("log").toFile())
            .start();
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> !weed.isAlive() || Files.exists(mount.resolve("uploaded")));
    skipUnless(weed.isAlive(), "cannot mount with FUSE");
  }

  private static void skipUnless(boolean possible, String reason) {
    if (!possible) {
      System.out.println("SKIPPED (" + reason + "): " + MountWriterTest.class.getName());
    }
    assumeTrue(possible, reason);
  }

  @AfterAll
  static void unmount() throws Exception {
    if (weed == null) {
      return;
    }
    watch.close();
    store.close();
    try {
      if (weed.isAlive()) {
        new ProcessBuilder("fusermount3", "-uz", mount.toString()).start().waitFor();
      }
    } finally {
      weed.destroyForcibly().waitFor();
    }
  }

  @Test
  void aSlowWritersFileIsNeverProvenUntilItIsRenamed() throws IOException {
    String path = zone.path("slow.csv");
    try (FileOutputStream out = new FileOutputStream(mount.resolve("slow.csv").toFile())) {
      out.write("id\n1".getBytes(UTF_8));
      out.getFD().sync();
      Sightings.agreeOn(UNKNOWN, store, watch, path, 4);
      out.write("0\n".getBytes(UTF_8));
    }

    assertThat(text(store, Sightings.agreeOn(UNKNOWN, store, watch, path, 6)))
        .isEqualTo("id\n10\n");
    assertThat(watch.changes())
        .filteredOn(file -> file.path().equals(path))
        .allMatch(file -> file.completeness() == UNKNOWN);
    Files.move(mount.resolve("slow.csv"), mount.resolve("done.csv"));
    assertThat(watch.awaitFile(zone.path("done.csv"), 6).completeness()).isEqualTo(PROVEN);
  }

  @Test
  void anUploadRewrittenInPlaceIsAnotherVersionDespiteItsEtag() throws IOException {
    StoredFile uploaded = store.stat(zone.path("uploaded")).orElseThrow();

    Files.writeString(mount.resolve("uploaded"), "two", StandardOpenOption.WRITE);

    StoredFile rewritten =
        watch
            .awaitEvent(
                StoreEvent.Changed.class,
                change ->
                    change.file().path().equals(uploaded.path())
                        && !change.file().version().equals(uploaded.version()))
            .file();
    assertThat(rewritten.completeness()).isEqualTo(UNKNOWN);
    assertThat(rewritten.md5()).isNull();
    assertThat(text(store, rewritten)).isEqualTo("two");
    assertThatThrownBy(() -> text(store, uploaded)).isInstanceOf(VersionGoneException.class);
  }

  @Test
  void anAppendProvesItsPrefixUntilAnOldByteIsOverwritten() throws IOException {
    Path log = Files.writeString(mount.resolve("log"), "one");
    StoredFile first = watch.awaitFile(zone.path("log"), 3);

    Files.writeString(log, "two", StandardOpenOption.APPEND);
    StoredFile grown = watch.awaitFile(zone.path("log"), 6);
    assertThat(store.provesPrefix(grown, 3, first.version())).isTrue();

    try (var file = new RandomAccessFile(log.toFile(), "rw")) {
      file.write('O');
      file.seek(6);
      file.write('!');
    }
    StoredFile edited = watch.awaitFile(zone.path("log"), 7);
    assertThat(store.provesPrefix(edited, 3, first.version())).isFalse();
    assertThat(store.provesPrefix(edited, 6, grown.version())).isFalse();
  }

  @Test
  void aLinkIsNoFile() throws IOException {
    Files.createSymbolicLink(mount.resolve("link"), Path.of("uploaded"));

    assertThat(store.stat(zone.path("link"))).isEmpty();
    assertThat(list(store, zone.source().path()))
        .extracting(Entry::path)
        .doesNotContain(zone.path("link"));
  }
}
