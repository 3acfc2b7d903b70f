package io.kelpline.cli.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.metrics.Metrics;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves the dashboard, the metrics and the probes. Unlike the JDK's server, Jetty holds no thread
 * for a client that is slow to send or to read.
 */
public final class StatusServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StatusServer.class);
  private static final int THREADS = 20;
  private static final int MOST_CONNECTIONS = 500;
  private static final Duration IDLE_WHEN_FULL = Duration.ofMillis(500);
  private static final Map<String, String> HEADERS =
      Map.of(
          "Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
              + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
          "X-Content-Type-Options",
          "nosniff",
          "Cross-Origin-Resource-Policy",
          "same-origin",
          "Referrer-Policy",
          "no-referrer",
          "Cache-Control",
          "no-store",
          // By this the page tells Kelpline's own refusals from a proxy's.
          "X-Kelpline",
          "1");

  private final Server server;
  private final ServerConnector connector;
  private final ScheduledExecutorService sampler =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "kelpline-timeline"));
  private final String host;
  private final Access access;
  private final Routes routes;

  /**
   * Starts serving.
   *
   * @param shared the health of the process, apart from that of its pipelines
   */
  public StatusServer(Endpoint endpoint, Metrics metrics, Health shared, Shown shown) {
    host = endpoint.host();
    access = new Access(endpoint.token());
    var timelines = new Timelines(metrics);
    routes = new Routes(metrics, shared, timelines, access, shown);

    var threads = new QueuedThreadPool(THREADS, 2);
    threads.setName("kelpline-http");
    threads.setDaemon(true);
    threads.setReservedThreads(0);
    threads.setStopTimeout(0);
    server = new Server(threads);
    connector = listen(server, endpoint);
    server.setHandler(
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback done) {
            send(answer(request), response, done);
            return true;
          }
        });
    LifeCycle.start(server);
    var unused =
        sampler.scheduleWithFixedDelay(
            () -> timelines.sample(Instant.now()),
            0,
            Timeline.STEP.toMillis(),
            TimeUnit.MILLISECONDS);
  }

  private static ServerConnector listen(Server server, Endpoint endpoint) {
    var http = new HttpConfiguration();
    http.setSendServerVersion(false);
    // A search carries two paths, percent-encoded.
    http.setRequestHeaderSize(32 << 10);
    var connector = new ServerConnector(server, 1, 1, new HttpConnectionFactory(http));
    connector.setHost(endpoint.host());
    connector.setPort(endpoint.port());
    connector.setAcceptQueueSize(MOST_CONNECTIONS);
    server.addConnector(connector);
    var limit = new NetworkConnectionLimit(MOST_CONNECTIONS, server);
    limit.setEndPointIdleTimeout(IDLE_WHEN_FULL.toMillis());
    server.addBean(limit);
    try {
      connector.open();
    } catch (IOException e) {
      throw new KelplineException(
          "Cannot serve HTTP on %s: %s. Choose another address with --http HOST:PORT, or --http off."
              .formatted(endpoint, Outages.describe(Throwables.getRootCause(e))),
          e);
    }
    return connector;
  }

  public String url() {
    return "http://" + new Endpoint(host, connector.getLocalPort(), Optional.empty()) + "/";
  }

  private Reply answer(Request request) {
    if (!HttpMethod.GET.is(request.getMethod()) && !HttpMethod.HEAD.is(request.getMethod())) {
      return Reply.text(405, "Everything here is read-only.");
    }
    var connection = request.getConnectionMetaData();
    boolean trusted =
        connection.getRemoteSocketAddress() instanceof InetSocketAddress peer
            && access.allows(peer.getAddress(), connection.getHttpVersion(), request.getHeaders());
    // Jetty answers 400 if this throws.
    Map<String, String> parameters = new HashMap<>();
    Request.extractQueryParameters(request)
        .forEach(field -> parameters.put(field.getName(), field.getValue()));
    String path = Request.getPathInContext(request);
    try {
      return routes.answer(new Routes.Query(path, parameters, trusted));
    } catch (IOException | RuntimeException e) {
      // Jetty's own error page would show the message, which may name a file.
      LOG.warn("Cannot answer {}: {}.", path, Outages.describe(e));
      return Reply.text(500, "The request failed. The log says why.");
    }
  }

  private static void send(Reply reply, Response response, Callback done) {
    response.setStatus(reply.status());
    HEADERS.forEach(response.getHeaders()::put);
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, reply.type());
    if (reply.status() == 401) {
      response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
    } else if (reply.status() == 405) {
      response.getHeaders().put(HttpHeader.ALLOW, "GET, HEAD");
    }
    response.write(/* last= */ true, ByteBuffer.wrap(reply.body().getBytes(UTF_8)), done);
  }

  @Override
  public void close() {
    sampler.shutdownNow();
    LifeCycle.stop(server);
  }
}
