package io.kelpline.cli.http;

import static io.kelpline.cli.http.Web.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.cli.Cli;
import io.kelpline.servers.EmbeddedKafka;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the pages and the probes say while a real filer, a broker or the process itself is away. */
@NeedsSeaweedFs
class OutagesInBrowsersTest {
  private static final String TOKEN = "open-sesame";
  private static final String UNREACHABLE =
      "aiting for %s, which has been unreachable since " + Page.A_TIME + "\\.";
  private static final String PUBLISHED = "kelpline_notices_total{type=\"file\"";

  @TempDir static Path shared;
  private static SeaweedServer filer;
  private static EmbeddedKafka kafka;

  @TempDir Path folder;

  private final String topic = "t-" + UUID.randomUUID();
  private final LandingZone zone = LandingZone.filer(filer, "/buckets/" + topic + "/in");

  @BeforeAll
  static void start() throws IOException {
    kafka = EmbeddedKafka.start(shared.resolve("kafka"));
    filer = SeaweedServer.start(SeaweedServer.find().orElseThrow(), shared.resolve("filer"));
  }

  @AfterAll
  static void stop() {
    filer.close();
    kafka.close();
  }

  @Test
  void behindAProxyANotifierSaysWhatIsDownAndWithTheTokenWhatItDoes() throws Exception {
    try (var notify = startNotifier();
        var proxy = new Nginx(folder, notify.url());
        var page = Page.at(proxy.url())) {
      page.showsJust("#state", "Running");
      filer.kill();
      try {
        page.showsMatch("#problem", "W" + UNREACHABLE.formatted("the filer"));
        assertThat(Web.get(proxy.url() + "readyz").body())
            .matches("w" + UNREACHABLE.formatted("the filer") + "\n");
        page.lacks("body", topic, "127.0.0.1");

        for (String wrong : List.of("guess", "пароль")) {
          page.submit("#token", wrong);
          page.showsJust("#token-error.bad", "That is not the token.");
        }
        page.submit("#token", TOKEN);
        page.shows("#route", zone.source().toString(), "topic " + topic, kafka.bootstrapServers());
        page.showsMatch(
            "#problem",
            "W" + UNREACHABLE.formatted("the filer") + " [A-Z].*" + filer.filerAddress() + ".*\\.");
        page.lacks("#problem, #locked", "(..)", "error(", "token");
        page.fitsAPhone();
      } finally {
        filer.restart();
      }
      page.showsJust("#state, #problem", "Running");
    }
  }

  @Test
  void withoutItsBrokerAnIdleNotifierNamesKafkaAndFilesWaitUntilTheyAreAcknowledged()
      throws Exception {
    try (var notify = startNotifier();
        var page = Page.at(notify.url())) {
      kafka.close();
      try {
        page.showsSoon("#problem", "Kafka");
        page.showsMatch("#problem", "W" + UNREACHABLE.formatted("Kafka") + ".*");
        HttpResponse<String> ready = Web.get(notify.url() + "readyz");
        assertThat(ready.statusCode()).isEqualTo(503);
        assertThat(ready.body()).startsWith("waiting for Kafka");
        assertThat(notify.metric("kelpline_reachable{service=\"kafka\"")).isZero();

        upload(0, 5);
        page.showsTile("Files waiting", "5");
        page.showsTile("Files published", "0");
        page.showsTile("Oldest waiting", "([3-9]|\\d\\d)(\\.\\d+)? s");
        assertThat(notify.metric("kelpline_waiting_files{stage=\"unpublished\"")).isEqualTo(5);
        assertThat(notify.metric(PUBLISHED)).isZero();
      } finally {
        kafka = EmbeddedKafka.start(shared.resolve("kafka"), kafka.ports(), Map.of());
      }
      page.showsJust("#state", "Running");
      page.showsTile("Files waiting", "0");
      page.showsTile("Files published", "5");
      assertThat(notify.metric(PUBLISHED)).isEqualTo(5);
    }
  }

  @Test
  void replaysAreNoNewWorkAfterAFrozenFilerOrARestart() throws Exception {
    try (var notify = startNotifier();
        var page = Page.at(notify.url())) {
      upload(0, 20);
      page.showsTile("Events", "20");
      whileFrozen(
          filer.pid(),
          () -> {
            eventually(() -> assertThat(notify.metric("kelpline_notifier_subscribed")).isZero());
            signal("STOP", notify.process.pid());
          });
      // Only the replay has this one, behind all the others.
      upload(20, 21);
      signal("CONT", notify.process.pid());
      page.showsTile("Events", "21");
      eventually(() -> assertThat(notify.metric(PUBLISHED)).isEqualTo(21));
      assertThat(notify.terminate()).isZero();
    }
    upload(21, 22);
    try (var again = startNotifier();
        var page = Page.at(again.url())) {
      eventually(() -> assertThat(again.metric("kelpline_repeated_notices_total")).isEqualTo(21));
      page.showsTile("Events", "1");
      assertThat(again.metric(PUBLISHED)).isOne();
    }
  }

  @Test
  void aFrozenProcessIsShownAsNoAnswerWithAllFiguresDimmed() throws Exception {
    String opacities =
        "[...document.querySelectorAll('main > :not(#problem)')].map(e => +getComputedStyle(e).opacity)";
    try (var notify = startNotifier();
        var page = Page.at(notify.url())) {
      page.showsJust("#state", "Running");

      whileFrozen(
          notify.process.pid(),
          () -> {
            page.showsSoon("#state.bad", "No answer");
            page.showsMatch(
                "#problem",
                "Kelpline does not answer. This page shows what it said at "
                    + Page.A_TIME
                    + ", and keeps trying.");
            page.each(
                browser ->
                    assertThat(browser.evaluate(opacities))
                        .isNotEmpty()
                        .allMatch(each -> each.asDouble() < 0.5));
          });

      page.showsJust("#state", "Running");
      page.each(
          browser ->
              assertThat(browser.evaluate(opacities)).allMatch(each -> each.asDouble() == 1));
    }
  }

  @Test
  void aJobCountsWhatRestsSinceItsStartAndAnswersFromItsHistoryWhileTheFilerIsFrozen()
      throws Exception {
    String path = zone.path("early/Orders.json");
    try (var job =
            new WatchedPipeline(
                folder, zone, Map.of("quietPeriod", "10m"), stopped -> appendTwice(stopped));
        var page = Page.at(job.url)) {
      page.showsTile("Files waiting", "1");
      page.search("meanw", "meanwhile.json", "waiting", "quietPeriod");
      // Now the notifier has it as well as the scan.
      double before = job.metric("kelpline_longest_total_wait_seconds");
      appendTwice(zone);
      eventually(() -> assertThat(job.metric("kelpline_notifier_waiting_files")).isOne());
      assertThat(job.metric("kelpline_waiting_files")).isOne();
      assertThat(job.metric("kelpline_longest_total_wait_seconds")).isGreaterThan(before);
      page.showsTile("Oldest waiting", "[\\d.]+ m?s");

      for (String address :
          List.of(
              zone.source().store() + path,
              "http://%s%s?ttl=1d".formatted(filer.filerAddress(), path),
              "s3://" + topic + "/in/early/Orders.json")) {
        page.search(address, path, "2 rows");
        assertThat(job.command("files", "--path", address).out()).as(address).contains(path);
      }

      whileFrozen(
          filer.pid(),
          () -> {
            page.submit("#query", "early/cut-1.json");
            page.showsSoon("#found", "failed");
            assertThat(job.command("files", "--path", "early/cut-1.json").out()).contains("failed");
            page.shows("#search-note", "The store could not be searched: it does not answer.");
            page.showsMatch("#problem", "W" + UNREACHABLE.formatted("the filer") + ".*");
          });
      page.showsJust("#search-note, #problem", "");

      // The server outlives the pipeline by some seconds, and that is no failure to log.
      job.service.roster().close();
      assertThat(Web.get(job.url + "api/failed").statusCode()).isEqualTo(503);
    }
  }

  private Cli.Child startNotifier() throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("notify.yaml"),
            "{httpToken: %s, topic: %s, options: {filerTimeout: 3s}}".formatted(TOKEN, topic));
    var notify =
        new Cli.Child(
            folder,
            jar -> !jar.matches(".*/org/apache/(spark|hadoop)/.*"),
            "notify",
            zone.source(),
            "--kafka",
            kafka.bootstrapServers(),
            "--http",
            "127.0.0.1:0",
            "-c",
            config);
    try {
      eventually(() -> assertThat(Web.get(notify.url() + "readyz").body()).isEqualTo("ready\n"));
      return notify;
    } catch (RuntimeException | AssertionError e) {
      notify.close();
      throw e;
    }
  }

  /** Nothing proves such a file complete. */
  private static void appendTwice(LandingZone zone) {
    zone.append("meanwhile.json", "{\"id\":1}\n");
    zone.append("meanwhile.json", "{\"id\":2}\n");
  }

  private void upload(int from, int to) {
    IntStream.range(from, to).forEach(i -> zone.put(i + ".csv", "id\n" + i));
  }

  private interface Steps {
    void run() throws Exception;
  }

  private static void whileFrozen(long pid, Steps steps) throws Exception {
    signal("STOP", pid);
    try {
      steps.run();
    } finally {
      signal("CONT", pid);
    }
  }

  private static void signal(String name, long pid) throws IOException, InterruptedException {
    Program.run("", "sh", "-c", "kill -%s %d".formatted(name, pid));
  }
}
