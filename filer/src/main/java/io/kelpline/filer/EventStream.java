package io.kelpline.filer;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import io.kelpline.filer.wire.SeaweedFilerGrpc;
import io.kelpline.filer.wire.Wire;
import java.time.Duration;
import java.util.function.Consumer;

/** One subscription call. The filer sends only as much as was taken, plus a window. */
final class EventStream implements AutoCloseable {
  private static final int WINDOW = 64;

  /** What a stream delivers: events, then its end. */
  sealed interface Arrival {
    EventStream stream();
  }

  record Message(EventStream stream, Wire.Event event) implements Arrival {}

  record End(EventStream stream, Status status) implements Arrival {}

  private final Wire.EventQuery query;
  private final ClientCall<Wire.EventQuery, Wire.Event> call;
  private long activeAtNanos = System.nanoTime();
  private int taken;

  /** The inbox is called on gRPC's thread, and must not block. */
  EventStream(Filer filer, Wire.EventQuery query, Consumer<Arrival> inbox) {
    this.query = query;
    call =
        filer.channel().newCall(SeaweedFilerGrpc.getSubscribeMetadataMethod(), CallOptions.DEFAULT);
    call.start(
        new ClientCall.Listener<>() {
          @Override
          public void onMessage(Wire.Event event) {
            inbox.accept(new Message(EventStream.this, event));
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            inbox.accept(new End(EventStream.this, status));
          }
        },
        new Metadata());
    call.sendMessage(query);
    call.halfClose();
    call.request(WINDOW);
  }

  Wire.EventQuery query() {
    return query;
  }

  /** Call it once a message is dealt with. */
  void taken() {
    activeAtNanos = System.nanoTime();
    if (++taken == WINDOW / 2) {
      call.request(taken);
      taken = 0;
    }
  }

  /** The time since it was opened, or a message was last taken. */
  Duration silence() {
    return Duration.ofNanos(System.nanoTime() - activeAtNanos);
  }

  @Override
  public void close() {
    call.cancel("closed", null);
  }
}
