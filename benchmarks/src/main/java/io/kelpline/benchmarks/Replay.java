package io.kelpline.benchmarks;

import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.kelpline.filer.wire.SeaweedFilerGrpc;
import io.kelpline.filer.wire.Wire;
import io.kelpline.servers.SeaweedServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Serves a real filer's recorded uploads over gRPC, again and again under new names and times, one
 * event to a message and as fast as they are taken.
 */
final class Replay extends SeaweedFilerGrpc.SeaweedFilerImplBase {
  static final String FOLDER = "/landing";
  private static final int RECORDED = 200;

  private final List<Wire.Event> recording;
  private final int events;
  private final AtomicBoolean isFollowed = new AtomicBoolean();

  private Replay(List<Wire.Event> recording, int events) {
    this.recording = recording;
    this.events = events;
  }

  static Server start(Lab lab, int events) throws IOException, InterruptedException {
    Path file =
        lab.inputs()
            .folder("recording", folder -> record(lab, folder.resolve("events")))
            .resolve("events");
    List<Wire.Event> recording =
        Wire.Event.parseFrom(Files.readAllBytes(file)).getRestOfBatchList();
    return NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
        .directExecutor()
        .addService(new Replay(recording, events))
        .build()
        .start();
  }

  private static void record(Lab lab, Path file) throws IOException {
    try (SeaweedServer server = FilerFolder.startServer(lab)) {
      var folder = new FilerFolder(server.filerAddress(), FOLDER, 0);
      for (int i = 0; i < RECORDED; i++) {
        folder.send(i);
      }
      ManagedChannel channel =
          Grpc.newChannelBuilderForAddress(
                  SeaweedServer.HOST,
                  server.filerPort() + 10_000,
                  InsecureChannelCredentials.create())
              .build();
      try {
        var query = Wire.EventQuery.newBuilder().setClientName("bench").setPathPrefix(FOLDER + "/");
        Iterator<Wire.Event> stream =
            SeaweedFilerGrpc.newBlockingStub(channel)
                .withDeadlineAfter(1, TimeUnit.MINUTES)
                .subscribeMetadata(query.build());
        var all = Wire.Event.newBuilder();
        while (all.getRestOfBatchCount() < RECORDED) {
          Wire.Event event = stream.next();
          if (event.getChange().getAfter().getChunksCount() > 0) {
            all.addRestOfBatch(event);
          }
        }
        Files.write(file, all.build().toByteArray());
      } finally {
        channel.shutdownNow();
      }
    }
  }

  private static long nowNanos() {
    return ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now());
  }

  @Override
  public void ping(Wire.Nothing request, StreamObserver<Wire.Pong> reply) {
    reply.onNext(Wire.Pong.newBuilder().setClockNs(nowNanos()).build());
    reply.onCompleted();
  }

  @Override
  public void getFilerConfiguration(Wire.Nothing request, StreamObserver<Wire.Settings> reply) {
    reply.onNext(Wire.Settings.newBuilder().setBucketsFolder("/buckets").build());
    reply.onCompleted();
  }

  @Override
  public void subscribeMetadata(Wire.EventQuery query, StreamObserver<Wire.Event> reply) {
    // The notifier subscribes again to learn whether the filer is still alone, which this tells it.
    if (isFollowed.getAndSet(true)) {
      reply.onError(Status.UNKNOWN.withDescription("duplicated local subscription").asException());
      return;
    }
    var stream = (ServerCallStreamObserver<Wire.Event>) reply;
    var sent = new AtomicInteger();
    stream.setOnReadyHandler(
        () -> {
          while (stream.isReady() && sent.get() < events) {
            int number = sent.getAndIncrement();
            Wire.Event.Builder event =
                recording.get(number % RECORDED).toBuilder().setAtNs(nowNanos());
            event.getChangeBuilder().getAfterBuilder().setName(Inputs.smallFileName(number));
            stream.onNext(event.build());
          }
        });
  }
}
