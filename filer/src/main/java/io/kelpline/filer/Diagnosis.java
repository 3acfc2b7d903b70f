package io.kelpline.filer;

import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;

import com.google.common.base.Throwables;
import com.google.common.collect.Comparators;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.options.Options;
import io.kelpline.filer.wire.Wire;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.Map;
import javax.net.ssl.SSLHandshakeException;

/** Tries both ports of a filer, and says in one sentence what is wrong. */
final class Diagnosis {
  private static final Duration LIMIT = Duration.ofSeconds(10);
  private static final String WAY_OUT = "name the filer's HTTP port, 8888 by default";

  private final Filer filer;
  private final Options options;
  private final boolean https;
  private final Duration limit;

  Diagnosis(Filer filer, Options options) {
    this.filer = filer;
    this.options = options;
    this.https = options.get(FilerOptions.HTTPS);
    this.limit = Comparators.min(LIMIT, filer.timeout());
  }

  void run() throws IOException {
    checkHttp();
    checkGrpc();
  }

  private void checkHttp() throws IOException {
    // A filer checks the token first, and then answers 404.
    FilerHttp.Response response;
    try (FilerHttp.Response sent = filer.http().probe(limit)) {
      response = sent;
    } catch (UnknownHostException e) {
      throw new FilerDownException(
          "no host is named %s; check the filer's address".formatted(filer.address().getHost()));
    } catch (ConnectException | NoRouteToHostException | SocketTimeoutException e) {
      throw new FilerDownException(
          "nothing answers at %s (%s); start the filer, or %s"
              .formatted(filer.address(), Outages.describe(e), WAY_OUT));
    } catch (IOException e) {
      throw Thread.currentThread().isInterrupted() ? e : refusal(e);
    }
    int status = response.status();
    String server = response.header("Server");
    if (status == HTTP_UNAUTHORIZED && !server.startsWith("SeaweedFS Volume")) {
      throw filer.http().unauthorized();
    }
    if (server.startsWith("SeaweedFS Volume")) {
      throw wrongPort("a volume server");
    }
    if (server.startsWith("SeaweedFS") && response.header("Content-Type").contains("xml")) {
      throw new KelplineException(
          "%s is SeaweedFS's S3 gateway: %s, with the path /buckets/BUCKET."
              .formatted(filer.address(), WAY_OUT));
    }
    if (status >= 500) {
      throw new FilerDownException(
          "%s answers HTTP %d; the filer may be starting".formatted(filer.address(), status));
    }
    if (status == HTTP_BAD_REQUEST && !https && server.equals("null")) {
      throw new KelplineException(
          "The server at %s wants HTTPS: set filerHttps=true.".formatted(filer.address()));
    }
    if (status != HTTP_NOT_FOUND) {
      throw wrongPort("no SeaweedFS filer (it answers HTTP %d)".formatted(status));
    }
    // A proxy may put its own name in the header, so its absence rules out nothing.
    if (!server.startsWith("SeaweedFS")) {
      try (FilerHttp.Response cluster = get("/cluster/status")) {
        if (cluster.status() == HTTP_OK) {
          throw wrongPort("a SeaweedFS master");
        }
      }
    }
  }

  private FilerHttp.Response get(String path) throws IOException {
    return filer.http().send(path, "", Map.of(), limit);
  }

  private boolean isGrpcPort() {
    Options here = options.with(FilerOptions.GRPC_PORT.name(), "" + filer.address().getPort());
    try (Filer probe = new Filer(filer.address().toString(), new Credentials(here), here)) {
      var unused = probe.stub(limit).ping(Wire.Nothing.getDefaultInstance());
      return true;
    } catch (StatusRuntimeException e) {
      return e.getStatus().getCode() == Status.Code.UNIMPLEMENTED;
    }
  }

  private KelplineException wrongPort(String what) {
    return new KelplineException("%s is %s: %s.".formatted(filer.address(), what, WAY_OUT));
  }

  /** Throws for a fault of the settings, and returns an outage. */
  private FilerDownException refusal(IOException failure) {
    if (isGrpcPort()) {
      throw wrongPort("a gRPC port");
    }
    String message = String.valueOf(failure.getMessage());
    if (isAboutTheirCertificate(failure)) {
      throw httpsFailed(
          failure, "set filerHttpsCa to its CA, and use a host name that its certificate has");
    }
    if (message.contains("unrecognized SSL message")) {
      throw httpsFailed(failure, "it serves plain HTTP, so unset filerHttps");
    }
    // Under TLS 1.3 a client is turned away after the handshake, and may never see the alert.
    boolean shookHands = https && !(failure instanceof SSLHandshakeException);
    if (message.contains("Received fatal alert")
        || (shookHands && !options.isSet(FilerOptions.CLIENT_CERT))) {
      throw httpsFailed(
          failure, "set filerClientCert and filerClientKey to a pair that it accepts");
    }
    // Also what a proxy does while the filer behind it is down.
    return new FilerDownException(
        "%s hangs up without an answer; %s"
            .formatted(filer.address(), shookHands ? "check filerClientCert" : WAY_OUT));
  }

  private KelplineException httpsFailed(IOException failure, String wayOut) {
    return new KelplineException(
        "HTTPS to %s failed (%s): %s."
            .formatted(
                filer.address(), Outages.describe(Throwables.getRootCause(failure)), wayOut));
  }

  private void checkGrpc() throws IOException {
    Status status;
    try {
      var unused = filer.stub(limit).ping(Wire.Nothing.getDefaultInstance());
      return;
    } catch (StatusRuntimeException e) {
      status = e.getStatus();
    }
    IOException outage = filer.failure(status);
    Throwable cause = status.getCause();
    if (Thread.currentThread().isInterrupted()) {
      throw outage;
    }
    if (status.getCode() == Status.Code.DEADLINE_EXCEEDED || cause instanceof ConnectException) {
      throw new FilerDownException(outage.getMessage() + "; open that port, or set filerGrpcPort");
    }
    String wayOut;
    if (status.getCode() == Status.Code.UNIMPLEMENTED) {
      wayOut = "it is no filer's, so check the address and filerGrpcPort";
    } else if (cause != null && isAboutTheirCertificate(cause)) {
      wayOut = "set filerGrpcCa to its CA, and filerGrpcName to the name in its certificate";
    } else {
      // The filer may have died just now, which is no fault of the settings.
      checkHttp();
      wayOut =
          "filerGrpcCa, filerClientCert and filerClientKey must be set if, and only if, its security.toml has a [grpc.filer] certificate";
    }
    throw new KelplineException(
        "gRPC port %d of %s refuses us (%s): %s."
            .formatted(
                filer.grpcPort(), filer.address().getHost(), Filer.describe(status), wayOut));
  }

  private static boolean isAboutTheirCertificate(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .anyMatch(CertificateException.class::isInstance);
  }
}
