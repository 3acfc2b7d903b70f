package io.kelpline.filer;

import io.grpc.Server;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.kelpline.filer.wire.SeaweedFilerGrpc;
import io.kelpline.filer.wire.Wire;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * A filer's event log as SeaweedFS 4.44 serves it. A stream opened while the filer is alone never
 * shows a peer, and with peers one that starts a minute or more ago is held until they flush.
 */
final class StandInCluster extends SeaweedFilerGrpc.SeaweedFilerImplBase implements AutoCloseable {
  static final long SECOND = 1_000_000_000L;

  private record Logged(Wire.Event event, boolean throughPeer) {}

  private record Stream(Wire.EventQuery query, boolean lone, StreamObserver<Wire.Event> out) {
    boolean shows(Logged logged) {
      long at = logged.event().getAtNs();
      return !(lone && logged.throughPeer())
          && at > query.getAfterNs()
          && (query.getUntilNs() == 0 || at <= query.getUntilNs());
    }
  }

  final List<Wire.EventQuery> queries = new CopyOnWriteArrayList<>();
  private final List<Logged> log = new ArrayList<>();
  private final List<Stream> live = new ArrayList<>();
  private final List<Stream> held = new ArrayList<>();
  private final ScheduledExecutorService heart = Executors.newSingleThreadScheduledExecutor();
  private final Server server;
  private long clockNs = 1_000 * SECOND;
  private boolean hasPeer;
  private int refusedDuplicates;

  StandInCluster() throws IOException {
    var loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    server = NettyServerBuilder.forAddress(loopback).addService(this).build().start();
    var unused = heart.scheduleWithFixedDelay(this::beat, 0, 10, TimeUnit.MILLISECONDS);
  }

  int port() {
    return server.getPort();
  }

  synchronized int refusedDuplicates() {
    return refusedDuplicates;
  }

  synchronized void addPeer() {
    hasPeer = true;
  }

  /** Creates a file in {@code /in}, with ten seconds before and after it. */
  synchronized Instant upload(String name, boolean throughPeer) {
    clockNs += 10 * SECOND;
    Wire.Change.Builder change =
        Wire.Change.newBuilder().setAfter(Wire.Node.newBuilder().setName(name));
    var logged =
        new Logged(
            Wire.Event.newBuilder().setFolder("/in").setAtNs(clockNs).setChange(change).build(),
            throughPeer);
    log.add(logged);
    live.stream()
        .filter(each -> each.shows(logged))
        .forEach(each -> each.out().onNext(logged.event()));
    clockNs += 10 * SECOND;
    return Instant.ofEpochSecond(0, logged.event().getAtNs());
  }

  /** The open streams stay open, and get nothing more. */
  synchronized void stall() {
    live.clear();
  }

  synchronized void endStreams() {
    live.forEach(each -> each.out().onCompleted());
    live.clear();
  }

  synchronized boolean holdsAStream() {
    return !held.isEmpty();
  }

  synchronized void flush() {
    held.forEach(this::serve);
    held.clear();
  }

  synchronized void loseThePersistedLog() {
    held.forEach(
        each ->
            each.out()
                .onError(
                    Status.UNKNOWN.withDescription("reading from persisted logs").asException()));
    held.clear();
  }

  @Override
  public synchronized void ping(Wire.Nothing nothing, StreamObserver<Wire.Pong> answer) {
    answer.onNext(Wire.Pong.newBuilder().setClockNs(clockNs).build());
    answer.onCompleted();
  }

  @Override
  public synchronized void subscribeMetadata(
      Wire.EventQuery query, StreamObserver<Wire.Event> out) {
    var stream = new Stream(query, !hasPeer, out);
    if (live.stream().anyMatch(other -> isDuplicate(stream, other))) {
      refusedDuplicates++;
      String words = "duplicated %ssubscription detected".formatted(hasPeer ? "" : "local ");
      out.onError(Status.UNKNOWN.withDescription(words).asException());
      return;
    }
    queries.add(query);
    ((ServerCallStreamObserver<Wire.Event>) out).setOnCancelHandler(() -> forget(stream));
    if (hasPeer && query.getAfterNs() <= clockNs - 60 * SECOND) {
      held.add(stream);
    } else {
      serve(stream);
    }
  }

  private static boolean isDuplicate(Stream stream, Stream other) {
    return stream.lone() == other.lone()
        && stream.query().getClientId() == other.query().getClientId()
        && stream.query().getClientEpoch() <= other.query().getClientEpoch();
  }

  private void serve(Stream stream) {
    List<Wire.Event> past = log.stream().filter(stream::shows).map(Logged::event).toList();
    if (!past.isEmpty()) {
      stream
          .out()
          .onNext(past.get(0).toBuilder().addAllRestOfBatch(past.subList(1, past.size())).build());
    }
    if (stream.query().getUntilNs() == 0) {
      live.add(stream);
    } else {
      stream.out().onCompleted();
    }
  }

  private synchronized void forget(Stream stream) {
    live.remove(stream);
    held.remove(stream);
  }

  private synchronized void beat() {
    live.forEach(each -> each.out().onNext(Wire.Event.newBuilder().setAtNs(clockNs).build()));
  }

  @Override
  public void close() {
    heart.shutdownNow();
    server.shutdownNow();
  }
}
