package io.kelpline.benchmarks;

import io.kelpline.notifier.Topic;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Files beside the same rows as Kafka messages, which need no notifier, ledger or journal. */
final class FloorBenchmark {
  private static final String STOCK = "Rows through Kafka, Spark and Delta's sink";
  private static final String MICRO_BATCH = "Rows through Kafka and Spark";
  private static final String CONSUMER = "Rows through a plain consumer";

  /** Takes a topic's messages to a table until it is closed. */
  interface Reader extends AutoCloseable {
    @Override
    void close() throws ExecutionException, TimeoutException;
  }

  private interface Peer extends Serializable {
    Reader start(Kelpline kelpline, Topic topic, Path table) throws Exception;
  }

  private interface IntoRowTable extends Serializable {
    Reader start(Kelpline kelpline, Topic topic, RowTable table) throws Exception;
  }

  private FloorBenchmark() {}

  static void run(Comparison run) throws Exception {
    int seconds = run.sized(15, 60);
    run.trial(
        "4g",
        lab -> {
          try (var kelpline = new Kelpline()) {
            LatencyBenchmark.warmUp(lab, kelpline);
            LatencyBenchmark.ours(lab, kelpline, Landing.Local.withHistory(lab, 0), seconds);
          }
        });
    compare(run, STOCK, StockReader::new, seconds, 0.8);
    compare(run, MICRO_BATCH, withRowTable(MicroBatchReader::new), seconds, 0.8);
    compare(
        run,
        CONSUMER,
        withRowTable((kelpline, topic, table) -> new PlainConsumer(topic, table)),
        seconds,
        2);
    run.chart(Trickle.P50, Trickle.P99);
  }

  private static Peer withRowTable(IntoRowTable peer) {
    return (kelpline, topic, folder) -> {
      var table = new RowTable(folder, kelpline.scratch("upkeep-" + topic.name()));
      Reader reader = peer.start(kelpline, topic, table);
      return () -> {
        try (table) {
          reader.close();
        }
      };
    };
  }

  private static void compare(Comparison run, String side, Peer peer, int seconds, double most)
      throws Exception {
    String scenario = LatencyBenchmark.scenario(0);
    run.trial(
        "4g",
        lab -> {
          try (var kelpline = new Kelpline()) {
            throughKafka(lab, kelpline, peer, LatencyBenchmark.WARM_UP_SECONDS);
            lab.record(side, scenario, throughKafka(lab, kelpline, peer, seconds));
          }
        });
    double ratio = run.ratio(Kelpline.NAME, side, scenario, Trickle.P50);
    run.target(Target.atMost(most, "our p50 over that of '" + side + "'", ratio));
  }

  @SuppressWarnings("try") // The reader works in the background.
  private static Samples throughKafka(Lab lab, Kelpline kelpline, Peer peer, int seconds)
      throws Exception {
    Path folder = lab.newFolder();
    var bytes = new ByteArraySerializer();
    try (Topic topic = kelpline.newTopic(Kelpline.TYPED);
        var producer =
            new KafkaProducer<>(
                Map.of("bootstrap.servers", topic.bootstrapServers(), "linger.ms", 0),
                bytes,
                bytes);
        Reader reader = peer.start(kelpline, topic, folder);
        Commits commits = Commits.ofTable(folder)) {
      var trickle =
          new Trickle(
              file -> {
                var message =
                    new ProducerRecord<byte[], byte[]>(topic.name(), Events.smallFile(file));
                long now = System.nanoTime();
                var unused = producer.send(message);
                return now;
              });
      Samples latencies = trickle.measure(commits, seconds);
      Outputs.requireRows(trickle.rows(), Outputs.live(folder));
      return latencies;
    }
  }
}
