package io.kelpline.filer;

import static io.kelpline.core.store.StoredFile.Completeness.PARTIAL;
import static io.kelpline.core.store.StoredFile.Completeness.PROVEN;
import static io.kelpline.core.store.StoredFile.Completeness.UNKNOWN;
import static io.kelpline.testkit.FileStoreContract.list;
import static io.kelpline.testkit.FileStoreContract.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.core.RefusedException;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore.Pin;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.StoredFile.Completeness;
import io.kelpline.filer.wire.Wire;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;
import io.kelpline.testkit.RecordedWatch;
import io.kelpline.testkit.SharedSeaweed;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

@NeedsSeaweedFs
class HttpWritersTest {
  private final SeaweedServer server = SharedSeaweed.get();
  private final LandingZone zone = LandingZone.filer();
  private final FilerStore store = new FilerStore(zone.source(), Options.defaults());
  private final Filers filers = new Filers(zone.source().addresses(), Options.defaults());
  private final RecordedWatch watch = RecordedWatch.of(store);

  @AfterEach
  void close() {
    watch.close();
    store.close();
    filers.close();
  }

  @Test
  void aPutOfAnySizeIsCompleteAtOnce() throws IOException {
    for (int size : List.of(0, 3, (8 << 20) + 1)) {
      zone.put("f" + size, new byte[size]);

      assertThat(seen(PROVEN, "f" + size, size).md5()).hasSize(32);
    }
  }

  @Test
  void anAppendProvesItsPrefixAndAnUploadOfTheSameBytesDoesNot() throws IOException {
    zone.append("log", "one");
    StoredFile first = store.stat(zone.path("log")).orElseThrow();
    zone.append("log", "two");
    StoredFile second = store.stat(zone.path("log")).orElseThrow();

    assertThat(store.provesPrefix(second, 3, first.version())).isTrue();
    assertThat(store.provesPrefix(second, 2, first.version())).isFalse();
    zone.append("log", "three");
    assertThat(store.provesPrefix(second, 3, first.version())).as("grown again").isTrue();
    assertThat(store.provesPrefix(first, 6, second.version())).isFalse();

    zone.put("log", "onetwo");
    StoredFile uploaded = store.stat(zone.path("log")).orElseThrow();
    assertThat(store.provesPrefix(uploaded, 3, first.version())).isFalse();
    assertThat(store.provesPrefix(second, 3, first.version())).as("gone").isFalse();
  }

  @Test
  void aNameThatIsTooLongIsRefusedForGood() {
    String path = zone.path("n".repeat(300));
    try (var files = new FilerFiles(zone.source().addresses(), Options.defaults())) {
      assertThatThrownBy(() -> files.write(path, 0644, BodyPublishers.ofString("1")))
          .isInstanceOf(RefusedException.class);
      assertThatThrownBy(() -> files.createExclusively(path, new byte[1]))
          .isInstanceOf(RefusedException.class);
      assertThatThrownBy(() -> files.makeFolder(path, 0755)).isInstanceOf(RefusedException.class);
    }
  }

  @Test
  void anAppendedFileIsCompleteOnceItIsRenamed() throws IOException {
    zone.append("day/log", "one");
    zone.append("day/log", "two");
    seen(UNKNOWN, "day/log", 6);

    zone.rename("day/log", "day/log.1");
    zone.rename("day", "closed");

    assertThat(watch.awaitFile(zone.path("day/log.1"), 6).completeness()).isEqualTo(PROVEN);
    assertThat(watch.awaitFile(zone.path("closed/log.1"), 6).completeness()).isEqualTo(PROVEN);
  }

  @Test
  void aFileWithAHoleIsPartialEvenWhenRenamed() throws Exception {
    put(server.filerPort(), zone.path("a") + "?offset=5", "tail");
    seen(PARTIAL, "a", 9);

    zone.rename("a", "b");
    seen(PARTIAL, "b", 9);
  }

  @Test
  void aWebDavUploadIsCompleteAtItsUpdate() throws Exception {
    zone.put("other", "1");
    put(server.webDavPort(), zone.path("a.csv"), "one");

    assertThat(watch.awaitFile(zone.path("a.csv"), 0).completeness()).isEqualTo(UNKNOWN);
    assertThat(text(store, seen(PROVEN, "a.csv", 3))).isEqualTo("one");
    zone.append("a.csv", "two");
    seen(UNKNOWN, "a.csv", 6);
  }

  @Test
  void aTusUploadIsNotSeenBeforeItsLastPiece() throws Exception {
    String filer = "http://" + server.filerAddress();
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    HttpRequest create =
        HttpRequest.newBuilder(URI.create(filer + "/.tus" + zone.path("a.csv")))
            .headers("Tus-Resumable", "1.0.0", "Upload-Length", "6")
            .POST(HttpRequest.BodyPublishers.noBody())
            .build();
    String upload =
        client
            .send(create, HttpResponse.BodyHandlers.discarding())
            .headers()
            .firstValue("Location")
            .orElseThrow();
    for (int offset : List.of(0, 3)) {
      assertThat(store.stat(zone.path("a.csv"))).isEmpty();
      HttpRequest piece =
          HttpRequest.newBuilder(URI.create(filer + URI.create(upload).getRawPath()))
              .headers("Tus-Resumable", "1.0.0", "Upload-Offset", String.valueOf(offset))
              .header("Content-Type", "application/offset+octet-stream")
              .method(
                  "PATCH",
                  HttpRequest.BodyPublishers.ofString("onetwo".substring(offset, offset + 3)))
              .build();
      assertThat(client.send(piece, HttpResponse.BodyHandlers.discarding()).statusCode())
          .isEqualTo(204);
    }

    assertThat(text(store, seen(UNKNOWN, "a.csv", 6))).isEqualTo("onetwo");
    assertThat(watch.changes()).hasSize(1);
  }

  @Test
  void readsThroughAChunkManifest() throws IOException {
    zone.put("seed", "0123456789");
    Wire.Chunk chunk = filers.current().lookup(zone.path("seed")).orElseThrow().node().getChunks(0);
    Wire.Node.Builder node =
        Wire.Node.newBuilder().setAttributes(Wire.Attributes.newBuilder().setSize(100_010));
    IntStream.range(0, 10_001).forEach(i -> node.addChunks(chunk.toBuilder().setOffset(i * 10L)));
    new Mutations(filers.current()).createIfAbsent(zone.path("many"), node);

    StoredFile file = seen(UNKNOWN, "many", 100_010);
    assertThat(filers.current().lookup(file.path()).orElseThrow().node().getChunksList())
        .anyMatch(Wire.Chunk::getIsManifest);
    try (InputStream in = store.read(file, 99_987, 100_004, Pin.EXACT)) {
      assertThat(new String(in.readAllBytes(), UTF_8)).isEqualTo("78901234567890123");
    }
  }

  @Test
  void listsAFolderOfSeveralPages() throws IOException {
    List<String> paths = IntStream.range(0, 2048).mapToObj(i -> zone.path("f" + i)).toList();
    for (String path : paths) {
      new Mutations(filers.current()).createIfAbsent(path, Wire.Node.newBuilder());
    }

    assertThat(list(store, zone.source().path()).stream().map(Entry::path).sorted())
        .containsExactlyElementsOf(paths.stream().sorted().toList());
    watch.awaitFile(zone.path("f2047"), 0);
    assertThat(watch.changes()).hasSize(2048);
  }

  @Test
  void aWatchResumesFromTheLog() {
    zone.put("a", "1");
    Instant cursor = watch.awaitFile(zone.path("a"), 1).changedAt();
    zone.put("b", "2");

    try (RecordedWatch resumed = RecordedWatch.of(store, Optional.of(cursor))) {
      resumed.awaitFile(zone.path("b"), 1);
    }
  }

  @Test
  void seaweedsOwnFilesAreNeverShown() throws IOException {
    LandingZone everything = LandingZone.filer(server, "/");
    try (FilerStore root = new FilerStore(everything.source(), Options.defaults());
        RecordedWatch all = RecordedWatch.of(root)) {
      everything.put("topics/.system/own", "1");
      everything.put(".uploads.tus/own", "1");
      zone.put("a", "1");

      all.awaitFile(zone.path("a"), 1);
      assertThat(all.changes()).extracting(StoredFile::path).containsOnly(zone.path("a"));
      assertThat(root.stat("/topics/.system/own")).isEmpty();
      assertThat(filers.current().lookup("/etc/s3/sse_kek")).isPresent();
      assertThat(root.stat("/etc/s3/sse_kek")).isEmpty();
      assertThat(list(root, "/topics")).isEmpty();
    }
  }

  @Test
  void aNameThatIsNotUtf8IsReadUnderTheNameThatTheFilerGivesIt() throws Exception {
    zone.put("a", "1");
    put(server.filerPort(), zone.path("caf%E9.csv"), "2");
    zone.put("z", "3");

    watch.awaitFile(zone.path("z"), 1);
    assertThat(text(store, seen(PROVEN, "caf?.csv", 1))).isEqualTo("2");
    assertThat(list(store, zone.source().path()))
        .extracting(Entry::path)
        .contains(zone.path("a"), zone.path("z"));
  }

  private StoredFile seen(Completeness completeness, String name, long size) throws IOException {
    return Sightings.agreeOn(completeness, store, watch, zone.path(name), size);
  }

  private static void put(int port, String target, String content) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + SeaweedServer.HOST + ":" + port + target))
            .version(HttpClient.Version.HTTP_1_1)
            .PUT(HttpRequest.BodyPublishers.ofString(content))
            .build();
    assertThat(
            HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.ofString())
                .statusCode())
        .isEqualTo(201);
  }
}
