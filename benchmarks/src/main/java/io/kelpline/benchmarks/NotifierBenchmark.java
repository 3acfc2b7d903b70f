package io.kelpline.benchmarks;

import static com.google.common.base.Preconditions.checkState;

import io.grpc.Server;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.filer.FilerStore;
import io.kelpline.notifier.Notifier;
import io.kelpline.notifier.PathFilter;
import io.kelpline.notifier.Topic;
import io.kelpline.servers.EmbeddedKafka;
import io.kelpline.servers.SeaweedServer;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The notifier alone, in the heap that the launcher gives it, between a replay and a broker. */
final class NotifierBenchmark {
  private static final String RATE = "events/s";

  private NotifierBenchmark() {}

  static void run(Comparison run) throws Exception {
    int events = run.sized(1_000_000, 3_000_000);
    String scenario = Chart.number(events) + " events";
    try (Lab shared = run.lab();
        EmbeddedKafka broker = EmbeddedKafka.start(shared.newFolder())) {
      Server replay = Replay.start(shared, events);
      int port = replay.getPort();
      String kafka = broker.bootstrapServers();
      try {
        run.trial(
            List.of("-Xmx128m", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError"),
            lab -> lab.record(Kelpline.NAME, scenario, RATE, follow(port, kafka, events)));
      } finally {
        replay.shutdownNow();
      }
    }
    run.target(Target.atLeast(50_000, RATE, run.value(Kelpline.NAME, scenario, RATE)));
    run.chart(RATE);
  }

  /** The rate of the second half, until the broker has them all. */
  private static double follow(int port, String kafka, int events) throws Exception {
    Options options = Options.defaults().with("filerGrpcPort", Integer.toString(port));
    var source = Location.of(List.of(SeaweedServer.HOST + ":" + port), Replay.FOLDER);
    var topic = new Topic(kafka, "files", options);
    topic.ensureExists();
    var metrics = new Metrics();
    var failed = new CompletableFuture<Boolean>();
    try (var store = new FilerStore(source, options);
        var notifier =
            new Notifier(
                store, topic, new PathFilter(source, options, List.of()), options, metrics)) {
      var files =
          metrics.counter(Series.named("notices_total", "Notices published.").with("type", "file"));
      notifier.start(failed::completeExceptionally);
      Lab.await("half of the events", () -> failed.getNow(files.getCount() >= events / 2));
      long before = files.getCount();
      long start = System.nanoTime();
      Lab.await("every event", () -> failed.getNow(files.getCount() >= events));
      // The subscription's gap notice is one more.
      Lab.await("the broker", () -> onTopic(topic) > events);
      double rate = (events - before) / Lab.secondsSince(start);
      long notices = onTopic(topic);
      checkState(notices == events + 1, "The topic has %s notices for %s events", notices, events);
      return rate;
    }
  }

  private static long onTopic(Topic topic) throws IOException {
    return topic.extent().latest().values().stream().mapToLong(Long::longValue).sum();
  }
}
