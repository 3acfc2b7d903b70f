package io.kelpline.tables.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.kelpline.core.options.Options;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.testkit.SharedSeaweed;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.ImmutableHTTPRequest;
import org.apache.iceberg.rest.auth.AuthManagers;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.util.JsonUtil;

/**
 * Stands before the real catalog. It adds the OAuth2 of SeaweedFS 4.20, which cannot run here, and
 * can lose a commit's request or its answer.
 */
final class CatalogFront implements AutoCloseable {

  static final String CREDENTIAL = "reader:open-sesame";

  enum Fault {
    REQUEST_LOST,
    ANSWER_LOST
  }

  final AtomicInteger tokensRevoked = new AtomicInteger();
  final AtomicReference<Fault> nextCommit = new AtomicReference<>();

  private final HttpServer server;
  private final HttpClient client =
      HttpClient.newBuilder()
          .proxy(HttpClient.Builder.NO_PROXY)
          .version(HttpClient.Version.HTTP_1_1)
          .build();
  private final AuthSession signer;

  CatalogFront() throws IOException {
    Map<String, String> signing =
        Map.of(
            "rest.auth.type", "sigv4",
            "rest.auth.sigv4.delegate-auth-type", "none",
            "rest.signing-name", "s3",
            "rest.signing-region", "us-east-1",
            "rest.access-key-id", SeaweedServer.S3_ACCESS_KEY,
            "rest.secret-access-key", SeaweedServer.S3_SECRET_KEY);
    signer = AuthManagers.loadAuthManager("front", signing).catalogSession(null, signing);
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::serve);
    server.start();
  }

  Options through(Options direct) {
    return direct.with(
        Map.of(
            "catalog.uri",
            "http://127.0.0.1:" + server.getAddress().getPort(),
            "catalog.rest.auth.type",
            "oauth2",
            "catalog.credential",
            CREDENTIAL));
  }

  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      String path = exchange.getRequestURI().getPath();
      if (path.equals("/v1/oauth/tokens")) {
        grant(exchange, body);
      } else if (!("Bearer " + token())
          .equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
        answer(
            exchange,
            401,
            "{\"error\":{\"message\":\"no token\",\"type\":\"NotAuthorizedException\",\"code\":401}}");
      } else {
        Fault fault = body.contains("add-snapshot") ? nextCommit.getAndSet(null) : null;
        HttpResponse<String> real =
            fault == Fault.REQUEST_LOST ? null : forward(exchange.getRequestMethod(), path, body);
        answer(exchange, fault == null ? real.statusCode() : 504, fault == null ? real.body() : "");
      }
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    }
  }

  private String token() {
    return "token-" + tokensRevoked;
  }

  /** A careless server quotes what it was sent. */
  private void grant(HttpExchange exchange, String form) throws IOException {
    if (form.contains("client_id=reader") && form.contains("client_secret=open-sesame")) {
      answer(
          exchange,
          200,
          "{\"access_token\":\"" + token() + "\",\"token_type\":\"bearer\",\"expires_in\":3600}");
    } else {
      answer(
          exchange, 401, "{\"error\":\"invalid_client\",\"error_description\":\"" + form + "\"}");
    }
  }

  private HttpResponse<String> forward(String method, String path, String body)
      throws IOException, InterruptedException {
    var unsigned =
        ImmutableHTTPRequest.builder()
            .baseUri(URI.create("http://127.0.0.1:" + SharedSeaweed.get().catalogPort()))
            .path(path.substring(1))
            .method(HTTPRequest.HTTPMethod.valueOf(method));
    if (!body.isEmpty()) {
      unsigned.body(JsonUtil.mapper().readTree(body));
    }
    HTTPRequest signed = signer.authenticate(unsigned.build());
    var request =
        HttpRequest.newBuilder(signed.requestUri())
            .method(
                method,
                HttpRequest.BodyPublishers.ofString(
                    Objects.requireNonNullElse(signed.encodedBody(), "")));
    signed.headers().entries().stream()
        .filter(header -> !header.name().equalsIgnoreCase("Host"))
        .forEach(header -> request.header(header.name(), header.value()));
    return client.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  private static void answer(HttpExchange exchange, int status, String body) throws IOException {
    byte[] bytes = body.getBytes(UTF_8);
    exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
    exchange.getResponseBody().write(bytes);
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
