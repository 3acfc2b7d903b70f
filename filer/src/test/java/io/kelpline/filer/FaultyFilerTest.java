package io.kelpline.filer;

import static io.kelpline.testkit.FileStoreContract.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpServer;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import io.kelpline.core.Outages;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.StoredFile.Completeness;
import io.kelpline.core.store.VersionGoneException;
import io.kelpline.filer.wire.SeaweedFilerGrpc;
import io.kelpline.filer.wire.Wire;
import io.kelpline.testkit.RecordedWatch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Faults that a real filer cannot be made to show on cue. */
class FaultyFilerTest {
  private static final long SECOND = 1_000_000_000L;
  private static final long NOW = 1_000 * SECOND;

  private volatile Consumer<StreamObserver<Wire.Event>> onSubscribe = stream -> {};
  private volatile Wire.Node stored = file("a", 1);
  private volatile Status lookups = Status.OK;
  private Server grpc;
  private HttpServer http;
  private FilerStore store;

  private final class Script extends SeaweedFilerGrpc.SeaweedFilerImplBase {
    @Override
    public void ping(Wire.Nothing nothing, StreamObserver<Wire.Pong> answer) {
      reply(answer, Wire.Pong.newBuilder().setClockNs(NOW).build());
    }

    @Override
    public void getFilerConfiguration(Wire.Nothing nothing, StreamObserver<Wire.Settings> answer) {
      reply(answer, Wire.Settings.newBuilder().setBucketsFolder("/buckets").build());
    }

    @Override
    public void lookupDirectoryEntry(Wire.Place place, StreamObserver<Wire.Found> answer) {
      if (lookups.isOk()) {
        reply(answer, Wire.Found.newBuilder().setNode(stored).build());
      } else {
        answer.onError(lookups.asException());
      }
    }

    @Override
    public void subscribeMetadata(Wire.EventQuery query, StreamObserver<Wire.Event> stream) {
      onSubscribe.accept(stream);
    }

    @Override
    public void listEntries(Wire.PageQuery query, StreamObserver<Wire.Found> page) {
      if (query.getAfterName().isEmpty()) {
        page.onNext(Wire.Found.newBuilder().setNode(stored).build());
      }
      page.onError(lookups.asException());
    }

    private <T> void reply(StreamObserver<T> answer, T value) {
      answer.onNext(value);
      answer.onCompleted();
    }
  }

  @BeforeEach
  void start() throws IOException {
    InetSocketAddress loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    grpc = NettyServerBuilder.forAddress(loopback).addService(new Script()).build().start();
    http = HttpServer.create(loopback, 0);
    http.start();
    store =
        new FilerStore(
            Location.of(List.of("127.0.0.1:" + http.getAddress().getPort()), "/in"),
            Options.of(Map.of("filerGrpcPort", "" + grpc.getPort(), "filerTimeout", "1m")));
  }

  @AfterEach
  void stop() {
    store.close();
    grpc.shutdownNow();
    http.stop(0);
  }

  @Test
  void anMd5ThatOutlivedItsContentProvesNothingOnAnEncryptedVolume() {
    Wire.Event put =
        created("a", NOW + 1).toBuilder()
            .setChange(Wire.Change.newBuilder().setAfter(encrypted(1)))
            .build();
    Wire.Change.Builder rewrite =
        Wire.Change.newBuilder().setBefore(encrypted(1)).setAfter(encrypted(2));
    onSubscribe =
        stream ->
            stream.onNext(
                put.toBuilder().addRestOfBatch(put.toBuilder().setChange(rewrite)).build());

    try (RecordedWatch watch = RecordedWatch.of(store)) {
      await()
          .untilAsserted(
              () ->
                  assertThat(watch.changes())
                      .extracting(StoredFile::completeness)
                      .containsExactly(Completeness.PROVEN, Completeness.UNKNOWN));
    }
  }

  private static Wire.Node encrypted(long key) {
    Wire.Node.Builder node = file("a", key).toBuilder();
    node.getAttributesBuilder().setMd5(ByteString.copyFrom(new byte[16]));
    node.getChunksBuilder(0).setCipherKey(ByteString.copyFromUtf8("key"));
    return node.build();
  }

  @Test
  void aShortBodyIsAnOutage() throws IOException {
    serve("abc", () -> {});
    StoredFile file = store.stat("/in/a").orElseThrow();

    assertThatThrownBy(() -> text(store, file))
        .isExactlyInstanceOf(IOException.class)
        .hasMessageContaining("broke off 3 bytes early");
  }

  @Test
  void anOverwriteBetweenLookupAndGetIsNoticed() throws IOException {
    serve("abcdef", () -> stored = file("a", 2));
    StoredFile file = store.stat("/in/a").orElseThrow();

    assertThatThrownBy(() -> text(store, file)).isInstanceOf(VersionGoneException.class);
  }

  @Test
  void aFailedLookupIsNoMissAndShowsNoFileId() {
    lookups = Status.UNKNOWN.withDescription("fail to read manifest 3,01637037d6: EOF");

    assertThatThrownBy(() -> store.stat("/in/a"))
        .isExactlyInstanceOf(IOException.class)
        .hasMessageEndingWith("fail to read manifest <file id>: EOF")
        .hasNoCause();
  }

  @Test
  void aListingThatFailsDeliversWhatItHasAndThenNamesItsFolder() throws IOException {
    lookups = Status.UNKNOWN.withDescription("decode /in/day/b: unexpected EOF");

    try (FileStore.Listing listing = store.list("/in/day")) {
      assertThat(listing.next()).extracting(Entry::path).isEqualTo("/in/day/a");
      assertThatThrownBy(listing::next)
          .isExactlyInstanceOf(IOException.class)
          .hasMessageContainingAll("the folder /in/day cannot be listed", "unexpected EOF");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "PERMISSION_DENIED,no,false",
    "UNAUTHENTICATED,no,false",
    "UNKNOWN,entry name too long,false",
    "UNKNOWN,/in is a file,false",
    "UNKNOWN,find /in/this is a file: leveldb: closed,true",
    "UNKNOWN,cannot execute INSERT in a read-only transaction,true",
    "UNKNOWN,dial tcp: connect: permission denied,true",
    "UNIMPLEMENTED,HTTP status code 404,true",
    "UNAVAILABLE,the connection is draining,true"
  })
  void onlyACallThatNoRestartCanFailIsRefused(Status.Code code, String words, boolean retry) {
    lookups = code.toStatus().withDescription(words);

    assertThat(Outages.retryCanHelp(catchThrowable(() -> store.stat("/in/a")))).isEqualTo(retry);
  }

  @ParameterizedTest
  @CsvSource({
    "403,false",
    "414,false",
    "507,false",
    "404,true",
    "499,true",
    "500,true",
    "503,true"
  })
  void anUploadAsksForFsyncAndIsRefusedOnlyByARule(int status, boolean retry) {
    List<String> queries = new CopyOnWriteArrayList<>();
    http.createContext(
        "/",
        exchange -> {
          queries.add(exchange.getRequestURI().getQuery());
          exchange.getRequestBody().readAllBytes();
          exchange.sendResponseHeaders(status, -1);
          exchange.close();
        });

    try (var files = new FilerFiles(store.source().addresses(), Options.defaults())) {
      Throwable failure =
          catchThrowable(() -> files.write("/a", 0644, BodyPublishers.ofString("1")));
      assertThat(Outages.retryCanHelp(failure)).isEqualTo(retry);
    }
    assertThat(queries).containsExactly("fsync=true&mode=644");
  }

  private void serve(String body, Runnable meanwhile) {
    http.createContext(
        "/",
        exchange -> {
          meanwhile.run();
          exchange.sendResponseHeaders(206, 6);
          exchange.getResponseBody().write(body.getBytes(UTF_8));
          exchange.getResponseBody().flush();
          exchange.close();
        });
  }

  private static Wire.Event created(String name, long atNs) {
    return Wire.Event.newBuilder()
        .setFolder("/in")
        .setAtNs(atNs)
        .setChange(Wire.Change.newBuilder().setAfter(file(name, 1)).setFolderAfter("/in"))
        .build();
  }

  private static Wire.Node file(String name, long key) {
    return Wire.Node.newBuilder()
        .setName(name)
        .addChunks(Wire.Chunk.newBuilder().setSize(6).setId(Wire.ChunkId.newBuilder().setKey(key)))
        .build();
  }
}
