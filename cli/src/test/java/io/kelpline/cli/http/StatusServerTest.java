package io.kelpline.cli.http;

import static io.kelpline.cli.http.Web.get;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Closer;
import com.google.common.util.concurrent.Uninterruptibles;
import io.kelpline.core.Dependency;
import io.kelpline.core.DownException;
import io.kelpline.core.Wait;
import io.kelpline.core.metrics.Metrics;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The endpoint of a job in trouble: its store hangs, and its ledger throws. */
class StatusServerTest {
  private static final String[] PROXIED = {"X-Forwarded-For", "192.0.2.7"};

  private final CountDownLatch hanging = new CountDownLatch(Routes.MOST_LOOKUPS);
  private final CountDownLatch released = new CountDownLatch(1);
  private final Closer sockets = Closer.create();
  private final TroubledJob job = new TroubledJob();
  private final StatusServer server =
      new StatusServer(
          new Endpoint("127.0.0.1", 0, Optional.of("token")),
          new Metrics(),
          job,
          FaultyPipeline.job(List.of(new FaultyPipeline(Metrics.LONE, job))));
  private final String url = server.url();

  private final class TroubledJob implements Health, FileAnswers {
    volatile boolean alive = true;
    volatile List<Wait> waitingFor = List.of();

    @Override
    public boolean isAlive() {
      return alive;
    }

    @Override
    public List<Wait> waitingFor() {
      return waitingFor;
    }

    @Override
    public String source() {
      return "/private/in";
    }

    @Override
    public String table() {
      return "/private/table";
    }

    @Override
    public Optional<ObjectNode> unresolved() {
      throw new IllegalStateException("/private/in/a.csv");
    }

    @Override
    public Optional<ObjectNode> file(String text, List<String> also) {
      return Optional.of(Web.JSON.createObjectNode());
    }

    @Override
    public Optional<ObjectNode> search(String text, String after) {
      return file(text, List.of());
    }

    @Override
    public Optional<ObjectNode> inStore(String text) {
      hanging.countDown();
      Uninterruptibles.awaitUninterruptibly(released);
      return Optional.empty();
    }
  }

  @AfterEach
  void stop() throws IOException {
    released.countDown();
    sockets.close();
    server.close();
  }

  @Test
  void anOutageFailsReadinessButNotHealth() throws Exception {
    assertThat(get(url + "readyz").statusCode()).isEqualTo(200);
    assertThat(get(url + "metrics").body()).contains("kelpline_ready 1.0");

    job.waitingFor = FaultyPipeline.waiting("Kafka");
    assertThat(get(url + "readyz").statusCode()).isEqualTo(503);
    assertThat(get(url + "metrics").body()).contains("kelpline_ready 0.0");
    assertThat(get(url + "healthz").statusCode()).isEqualTo(200);

    job.alive = false;
    assertThat(get(url + "healthz").statusCode()).isEqualTo(503);
  }

  @Test
  void aStrangerLearnsWhatItWaitsForAndSinceWhenButNoName() throws Exception {
    var down = new DownException(Dependency.FILER, "private:8888 is silent", null);
    job.waitingFor =
        List.of(
            Wait.after(down, "list the folder", "/private", FaultyPipeline.SINCE),
            Wait.after(
                new IOException("disk full"),
                "commit to the table",
                "/private",
                FaultyPipeline.SINCE.plusSeconds(1)),
            Wait.after(down, "load files", "", FaultyPipeline.SINCE.plusSeconds(2)));
    String filer =
        "waiting for the filer, which has been unreachable since 2026-05-01 08:00:00 UTC.";
    String table = "waiting for a way to commit to the table since 2026-05-01 08:00:01 UTC.";

    assertThat(get(url + "readyz").body().lines())
        .containsExactly(
            filer + " Cannot list the folder /private: private:8888 is silent.",
            table + " Cannot commit to the table /private: disk full.");
    assertThat(get(url + "readyz", PROXIED).body().lines()).containsExactly(filer, table);
    assertThat(get(url + "api/live", PROXIED).body())
        .contains("the filer")
        .doesNotContain("private");
  }

  @Test
  void theTokenCountsOnlyInTheHeader() throws Exception {
    for (String path :
        List.of(
            "api/failed",
            "api/search?q=a",
            "api/file?q=a",
            "api/store?q=a",
            "api/failed?token=token")) {
      assertThat(get(url + path, PROXIED).statusCode()).isEqualTo(401);
    }
    assertThat(get(url + "api/live", "Via", "1.1 proxy", "Authorization", "Bearer token").body())
        .contains("/private/in");
  }

  @Test
  void itIsReadOnlyAndRefusesBadRequests() throws Exception {
    assertThat(Web.send("POST", url + "api/failed", "").statusCode()).isEqualTo(405);
    assertThat(Web.send("HEAD", url + "healthz", "").statusCode()).isEqualTo(200);
    assertThat(get(url + "Routes.class").statusCode()).isEqualTo(404);
    for (String query : List.of("", "%00", "%ff", "a".repeat(5_000))) {
      assertThat(get(url + "api/search?q=" + query).statusCode()).as(query).isEqualTo(400);
    }
    assertThat(get(url + "api/failed").body()).isEqualTo("The request failed. The log says why.\n");
    assertThat(get(url).headers().firstValue("Content-Security-Policy").orElseThrow())
        .startsWith("default-src 'none'")
        .doesNotContain("unsafe");
  }

  /** The limit is below the 30 seconds after which Jetty drops an idle connection anyway. */
  @Test
  @Timeout(25)
  void slowClientsAndAHangingStoreLeaveTheProbesAndTheHistoryAnswered() throws Exception {
    for (int i = 0; i < Routes.MOST_LOOKUPS; i++) {
      open("GET /api/store?q=a HTTP/1.1\r\nHost: localhost\r\n\r\n");
    }
    hanging.await();
    for (int i = 0; i < 20; i++) {
      open("GET /dashboard.js HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(1_000));
    }
    for (int i = 0; i < 600; i++) {
      open("GET /metrics HTTP/1.1\r\nHo");
    }

    assertThat(get(url + "healthz").body()).isEqualTo("ok\n");
    assertThat(get(url + "readyz").body()).isEqualTo("ready\n");
    assertThat(get(url + "api/search?q=a").statusCode()).isEqualTo(200);
    assertThat(get(url + "api/store?q=a").statusCode()).isEqualTo(429);
  }

  /** Sends this much, and never reads. */
  private void open(String text) throws IOException {
    URI address = URI.create(url);
    sockets
        .register(new Socket(address.getHost(), address.getPort()))
        .getOutputStream()
        .write(text.getBytes(UTF_8));
  }
}
