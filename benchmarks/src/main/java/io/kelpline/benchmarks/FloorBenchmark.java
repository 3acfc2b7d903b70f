package io.kelpline.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kelpline.checkpoint.RecordId;
import io.kelpline.core.Outages;
import io.kelpline.core.options.Options;
import io.kelpline.ingest.stream.Flow;
import io.kelpline.ingest.stream.NoticeStream;
import io.kelpline.ingest.stream.TopicPosition;
import io.kelpline.ingest.table.RowWriter;
import io.kelpline.ingest.table.TableChange;
import io.kelpline.ingest.table.TableState;
import io.kelpline.ingest.table.TableWriter;
import io.kelpline.notifier.Topic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Files beside the same rows as Kafka messages, which need no notifier, ledger or journal. */
final class FloorBenchmark {
  private static final String FLOOR = "Rows through Kafka";

  private FloorBenchmark() {}

  static void run(Comparison run) throws Exception {
    int seconds = run.sized(15, 60);
    String scenario = LatencyBenchmark.scenario(0);
    run.trial(
        "4g",
        lab -> {
          try (var kelpline = new Kelpline()) {
            LatencyBenchmark.warmUp(lab, kelpline);
            LatencyBenchmark.ours(lab, kelpline, Landing.Local.withHistory(lab, 0), seconds);
          }
        });
    run.trial(
        "4g",
        lab -> {
          try (var kelpline = new Kelpline()) {
            throughKafka(lab, kelpline, LatencyBenchmark.WARM_UP_SECONDS);
            lab.record(FLOOR, scenario, throughKafka(lab, kelpline, seconds));
          }
        });
    double ratio = run.ratio(Kelpline.NAME, FLOOR, scenario, Trickle.P50);
    run.target(Target.atMost(1.5, "our p50 over the floor's", ratio));
    run.chart(Trickle.P50, Trickle.P99);
  }

  private static Samples throughKafka(Lab lab, Kelpline kelpline, int seconds) throws Exception {
    Path table = lab.newFolder();
    Options options = Kelpline.TYPED;
    Topic topic = kelpline.newTopic(options);
    var flow = new Flow(TopicPosition.resume(Optional.empty(), topic.extent()));
    var bytes = new ByteArraySerializer();
    Map<String, Object> settings =
        Map.of("bootstrap.servers", topic.bootstrapServers(), "linger.ms", 0);
    try (var driver =
            new Driver(kelpline, Kelpline.spec(lab.newFolder().toString(), table, options));
        var producer = new KafkaProducer<>(settings, bytes, bytes);
        Commits commits = Commits.ofDeltaTable(table)) {
      var stream =
          new NoticeStream(
              topic,
              flow,
              new RowsToTable(driver),
              Outages.waitedOut(),
              kelpline.scratch("queries"));
      var query = new Thread(() -> stream.run(kelpline.spark()));
      query.start();
      driver.startUpkeep();
      var trickle =
          new Trickle(
              file -> {
                var message =
                    new ProducerRecord<byte[], byte[]>(topic.name(), Events.smallFile(file));
                long now = System.nanoTime();
                var unused = producer.send(message);
                return now;
              });
      try {
        Samples latencies = trickle.measure(commits, seconds);
        Tables.requireRows(trickle.rows(), Tables.delta(table));
        return latencies;
      } finally {
        query.interrupt();
        query.join();
      }
    }
  }

  /** Writes a batch's rows and commits them, with no second Spark job. */
  private record RowsToTable(Driver driver) implements NoticeStream.Handler {
    private static final ObjectMapper JSON = new ObjectMapper();

    @Override
    public void process(List<NoticeStream.Message> batch) {
      try {
        driver.committer().inTurn(() -> commit(batch));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private RecordId commit(List<NoticeStream.Message> batch) throws IOException {
      TableWriter table = driver.committer().table();
      TableState tip = table.tip();
      try (var writer = new RowWriter(driver.workplace().dataFiles(tip.layout()))) {
        for (NoticeStream.Message message : batch) {
          for (JsonNode event :
              JSON.readerFor(JsonNode.class).<JsonNode>readValues(message.value()).readAll()) {
            writer.write(row(event, tip.layout().schema()));
          }
        }
        RecordId next = RecordId.of(tip.lastRecord().transactionVersion() + 1);
        table.commit(
            new TableChange(tip, tip.layout(), writer.finish(), List.of()), next, version -> {});
        return next;
      }
    }

    private static @Nullable Object[] row(JsonNode event, StructType schema) {
      @Nullable Object[] row = new Object[schema.size()];
      for (var field : event.properties()) {
        JsonNode value = field.getValue();
        int column = schema.fieldIndex(field.getKey());
        if (value.isTextual()) {
          row[column] = UTF8String.fromString(value.textValue());
        } else if (value.isIntegralNumber()) {
          row[column] = value.longValue();
        } else {
          row[column] = value.doubleValue();
        }
      }
      return row;
    }

    @Override
    public void processed(TopicPosition position) {}

    @Override
    public void lost() {
      throw new IllegalStateException("Kafka lost rows");
    }
  }
}
