package io.kelpline.filer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import io.grpc.Channel;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.kelpline.core.Outages;
import io.kelpline.core.RefusedException;
import io.kelpline.core.options.Options;
import io.kelpline.filer.wire.SeaweedFilerGrpc;
import io.kelpline.filer.wire.SeaweedFilerGrpc.SeaweedFilerBlockingStub;
import io.kelpline.filer.wire.Wire;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The connection to one filer. */
final class Filer implements AutoCloseable {
  private static final int GRPC_OFFSET = 10_000;
  private static final int MAX_MESSAGE_BYTES = 256 << 20;

  // The filer hangs up on pings that are less than 20 s apart.
  private static final int KEEP_ALIVE_SECONDS = 25;

  // Whoever has a file id can read the chunk.
  private static final Pattern FILE_ID = Pattern.compile("\\d+,[0-9a-f]{9,}");

  // As in Netty's "finishConnect(..) failed with error(-111): Connection refused".
  private static final Pattern SYSTEM_CALL = Pattern.compile("^\\w+\\(\\.\\.\\) failed[^:]*: ");

  /** By the last words of a refusal. */
  private static final Map<String, String> WAYS_OUT =
      Map.of(
          "entry name too long", "Use a shorter name",
          " is a file", "Move that file away, or choose another place",
          " is a directory", "Move that folder away, or choose another place");

  private final HostAndPort address;
  private final int grpcPort;
  private final Duration timeout;
  private final ManagedChannel channel;
  private final FilerHttp http;

  Filer(String hostAndPort, Credentials credentials, Options options) {
    address = HostAndPort.fromString(hostAndPort);
    grpcPort = options.find(FilerOptions.GRPC_PORT).orElse(address.getPort() + GRPC_OFFSET);
    timeout = options.get(FilerOptions.TIMEOUT);
    NettyChannelBuilder builder =
        NettyChannelBuilder.forAddress(address.getHost(), grpcPort, credentials.grpc())
            .directExecutor()
            .disableServiceConfigLookUp()
            .maxInboundMessageSize(MAX_MESSAGE_BYTES)
            .keepAliveTime(KEEP_ALIVE_SECONDS, SECONDS)
            .keepAliveTimeout(timeout.toMillis(), MILLISECONDS);
    options.find(FilerOptions.GRPC_NAME).ifPresent(builder::overrideAuthority);
    channel = builder.build();
    http = new FilerHttp(address, credentials, timeout);
  }

  HostAndPort address() {
    return address;
  }

  int grpcPort() {
    return grpcPort;
  }

  Duration timeout() {
    return timeout;
  }

  Channel channel() {
    return channel;
  }

  FilerHttp http() {
    return http;
  }

  SeaweedFilerBlockingStub stub(Duration limit) {
    // Else calls fail untried until gRPC's own back-off is over, which grows to two minutes.
    if (channel.getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
      channel.enterIdle();
    }
    return SeaweedFilerGrpc.newBlockingStub(channel)
        .withDeadlineAfter(limit.toMillis(), MILLISECONDS);
  }

  <T> T call(Function<SeaweedFilerBlockingStub, T> rpc) throws IOException {
    try {
      return rpc.apply(stub(timeout));
    } catch (StatusRuntimeException e) {
      throw failure(e.getStatus());
    }
  }

  /** The filer's clock, in nanoseconds since 1970. */
  long clock() throws IOException {
    return call(stub -> stub.ping(Wire.Nothing.getDefaultInstance())).getClockNs();
  }

  Optional<FilerEntry> lookup(String path) throws IOException {
    Wire.Place place =
        Wire.Place.newBuilder()
            .setFolder(FilerPaths.folder(path))
            .setName(FilerPaths.name(path))
            .build();
    try {
      return Optional.of(new FilerEntry(path, stub(timeout).lookupDirectoryEntry(place).getNode()));
    } catch (StatusRuntimeException e) {
      // A miss has no status of its own.
      if (String.valueOf(e.getStatus().getDescription()).contains("no entry is found")) {
        return Optional.empty();
      }
      throw failure(e.getStatus());
    }
  }

  /** Some entries of a folder, in the order of names. */
  record Page(List<FilerEntry> entries, boolean isLast) {}

  /** The entries that follow a name. Those before an error are a page, and the next one fails. */
  Page page(String folder, String afterName, int limit) throws IOException {
    Wire.PageQuery query =
        Wire.PageQuery.newBuilder()
            .setFolder(folder)
            .setAfterName(afterName)
            .setLimit(limit)
            .build();
    List<FilerEntry> entries = new ArrayList<>();
    try {
      stub(timeout)
          .listEntries(query)
          .forEachRemaining(found -> entries.add(FilerEntry.in(folder, found.getNode())));
      return new Page(entries, entries.size() < limit);
    } catch (StatusRuntimeException e) {
      if (entries.isEmpty()) {
        throw failure(e.getStatus());
      }
      return new Page(entries, false);
    }
  }

  IOException failure(Status status) {
    if (Thread.currentThread().isInterrupted()
        || status.getCause() instanceof InterruptedException) {
      return new InterruptedIOException("stopped while waiting for the filer at " + address);
    }
    String detail = describe(status);
    return switch (status.getCode()) {
      case UNAVAILABLE, DEADLINE_EXCEEDED, CANCELLED ->
          new FilerDownException(
              "the filer at %s does not answer on gRPC port %d (%s)"
                  .formatted(address, grpcPort, detail));
      case PERMISSION_DENIED, UNAUTHENTICATED ->
          new RefusedException(says(detail) + ". Give Kelpline access, and check filerClientCert");
      default -> refusal(detail);
    };
  }

  /**
   * An outage, unless the filer's words are known to be final: its store's errors come here too.
   */
  IOException refusal(String reason) {
    for (Map.Entry<String, String> known : WAYS_OUT.entrySet()) {
      if (reason.endsWith(known.getKey())) {
        return new RefusedException(says(reason) + ". " + known.getValue());
      }
    }
    return new IOException(says(reason));
  }

  private String says(String reason) {
    return "the filer at %s says: %s"
        .formatted(address, FILE_ID.matcher(reason).replaceAll("<file id>"));
  }

  static String describe(Status status) {
    if (status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
      return "timed out";
    }
    Throwable cause = status.getCause();
    if (cause == null) {
      return Optional.ofNullable(status.getDescription()).orElse(status.getCode().name());
    }
    return SYSTEM_CALL.matcher(Outages.describe(Throwables.getRootCause(cause))).replaceFirst("");
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }
}
