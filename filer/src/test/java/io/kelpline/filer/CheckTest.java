package io.kelpline.filer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.Status;
import io.kelpline.core.KelplineException;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;
import io.kelpline.testkit.SharedSeaweed;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;

@NeedsSeaweedFs
class CheckTest {
  private final SeaweedServer server = SharedSeaweed.get();

  @Test
  void aCallThatWasInterruptedIsNoOutageEvenIfItsThreadNoLongerSaysSo() {
    try (Filers filers = new Filers(List.of(server.filerAddress()), Options.defaults())) {
      assertThat(filers.current().failure(Status.CANCELLED.withCause(new InterruptedException())))
          .isInstanceOf(InterruptedIOException.class);
    }
  }

  @Test
  void namesTheServiceBehindAWrongPort() {
    Map.of(
            server.s3Port(),
            "S3 gateway",
            server.masterPort(),
            "master",
            server.volumePort(),
            "volume server",
            server.filerPort() + 10_000,
            "gRPC port")
        .forEach(
            (port, service) ->
                failure(at(port), Map.of())
                    .isInstanceOf(KelplineException.class)
                    .hasMessageContainingAll(service, "8888"));
  }

  @Test
  void aClosedPortIsAnOutage() throws IOException {
    try (Socket reserved = new Socket()) {
      reserved.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      int closed = reserved.getLocalPort();

      failure(at(closed), Map.of("filerGrpcPort", "" + closed))
          .isInstanceOf(IOException.class)
          .hasMessageStartingWith("nothing answers at 127.0.0.1:" + closed);
      failure(at(server.filerPort()), Map.of("filerGrpcPort", "" + closed))
          .isInstanceOf(IOException.class)
          .hasMessageContainingAll("gRPC port " + closed, "filerGrpcPort");
    }
  }

  @Test
  void aSilentServerIsAnOutage() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String port = "" + silent.getLocalPort();

      failure(at(silent.getLocalPort()), Map.of("filerTimeout", "1s", "filerGrpcPort", port))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("timed out");
    }
  }

  @Test
  void anUnknownHostIsNamed() {
    // Too long for DNS, so the resolver refuses it without asking anyone.
    String host = "x".repeat(64) + ".invalid";

    failure("seaweedfs://" + host + "/in", Map.of())
        .isInstanceOf(IOException.class)
        .hasMessageStartingWith("no host is named " + host);
  }

  @Test
  void aFileIsNoSource() {
    LandingZone zone = LandingZone.filer();
    zone.put("a.csv", "1");

    failure(zone.source() + "/a.csv", Map.of()).hasMessageContaining("is a file");
  }

  @Test
  void httpsToAPlainFilerSaysSo() {
    failure(at(server.filerPort()), Map.of("filerHttps", "true"))
        .hasMessageContaining("unset filerHttps");
  }

  @Test
  void refusesOptionsThatCannotWork() {
    Map.of(
            "filerGrpcPort", "70000",
            "filerTimeout", "0",
            "filerClientCert", "alone.pem",
            "filerHttpsCa", "ca.pem")
        .forEach(
            (option, value) ->
                failure(at(server.filerPort()), Map.of(option, value))
                    .isInstanceOf(UsageException.class)
                    .hasMessageContaining(option));
  }

  private static String at(int port) {
    return "seaweedfs://" + SeaweedServer.HOST + ":" + port + "/in";
  }

  static AbstractThrowableAssert<?, ?> failure(String source, Map<String, String> options) {
    return assertThatThrownBy(
        () -> {
          try (FilerStore store =
              new FilerStore(Location.parseSource(source), Options.of(options))) {
            store.check();
          }
        });
  }
}
