package io.kelpline.filer;

import static io.kelpline.testkit.FileStoreContract.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import com.sun.net.httpserver.HttpServer;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoreEvent;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.StoredFile.Completeness;
import io.kelpline.core.store.VersionGoneException;
import io.kelpline.filer.wire.SeaweedFilerGrpc;
import io.kelpline.filer.wire.Wire;
import io.kelpline.testkit.RecordedWatch;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Faults that a real filer cannot be made to show on cue. */
class FaultyFilerTest {
  private static final long SECOND = 1_000_000_000L;
  private static final long NOW = 1_000 * SECOND;

  private final List<Wire.EventQuery> queries = new CopyOnWriteArrayList<>();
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
      queries.add(query);
      onSubscribe.accept(stream);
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
            Options.of(Map.of("filerGrpcPort", "" + grpc.getPort(), "filerTimeout", "3s")));
  }

  @AfterEach
  void stop() {
    store.close();
    grpc.shutdownNow();
    http.stop(0);
  }

  @Test
  void aStalledStreamIsReplacedAndOnlyWhatItHeldBackIsReported() {
    onSubscribe =
        stream -> {
          if (queries.size() > 1) {
            stream.onNext(created("before the watch", NOW - SECOND));
          }
          stream.onNext(created("first", NOW + 9 * SECOND));
          if (queries.size() > 1) {
            stream.onNext(created("late", NOW + SECOND));
          }
        };

    try (RecordedWatch watch = RecordedWatch.of(store)) {
      watch.awaitFile("/in/late", 6);
      assertThat(watch.changes())
          .extracting(StoredFile::path)
          .containsExactly("/in/first", "/in/late");
    }
    assertThat(queries.get(0).getClientId()).isNotZero().isEqualTo(queries.get(1).getClientId());
    assertThat(queries.get(1).getClientEpoch()).isGreaterThan(queries.get(0).getClientEpoch());
    assertThat(queries.get(0).getAfterNs()).isEqualTo(NOW);
    assertThat(queries.get(1).getAfterNs()).isEqualTo(NOW - 120 * SECOND);
  }

  @Test
  void aResumeRewindsUnpacksBatchesSkipsHeartbeatsAndFailsWhenTheStreamEnds() {
    onSubscribe =
        stream -> {
          stream.onNext(Wire.Event.newBuilder().setAtNs(NOW).build());
          stream.onNext(
              Wire.Event.newBuilder().setAtNs(NOW).setChange(Wire.Change.newBuilder()).build());
          stream.onNext(created("a", 5).toBuilder().addRestOfBatch(created("b", 5)).build());
          stream.onCompleted();
        };
    List<StoreEvent> events = new CopyOnWriteArrayList<>();

    assertThatThrownBy(() -> store.watch(Optional.of(Instant.ofEpochSecond(500)), events::add))
        .isInstanceOf(IOException.class)
        .hasMessageContaining("ended its event stream");

    assertThat(queries.get(0).getAfterNs()).isEqualTo(380 * SECOND);
    assertThat(events)
        .extracting(event -> event instanceof StoreEvent.Changed c ? c.file().path() : event)
        .containsExactly(new StoreEvent.Subscribed(Instant.ofEpochSecond(1000)), "/in/a", "/in/b");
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
