package io.kelpline.cli;

import static io.kelpline.cli.Cli.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.Change;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LocalCheckpointStorage;
import io.kelpline.checkpoint.Reason;
import io.kelpline.checkpoint.Status;
import io.kelpline.core.Outages;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.Takeover;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.tables.catalog.Tables;
import io.kelpline.tables.storage.HadoopSettings;
import io.kelpline.testkit.LandingZone;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where a user meets a file that an earlier run held. */
class HeldFilesTest {
  @TempDir Path folder;

  @Test
  void itShowsEverywhereAlsoUnderALaterVersionAndAfterARestart() throws Exception {
    LandingZone zone = LandingZone.folder(folder.resolve("in"));
    Path table = folder.resolve("table");
    Object[] once = {"run", zone.source(), table, "--once", "-oquietPeriod=0", "-oonChange=append"};
    zone.put("a.pdf", "x");
    Cli.run(once);
    zone.put("a.pdf", "xy");
    Cli.run(once);
    holdFirstVersion(zone, table, "a.pdf");

    Cli.Result later = Cli.run(once);
    assertThat(later.exit()).isZero();
    assertThat(later.out()).contains("Held in all: 1 file", "--as append");
    assertThat(Cli.run("status", table, "--output", "json").field("held")).containsExactly("1");
    assertThat(Cli.run("files", table, "--status", "held").out()).contains("repeats 2 rows");

    try (var run =
        new Cli.Child(folder, jar -> true, "run", zone.source(), table, "--http", "127.0.0.1:0")) {
      eventually(() -> assertThat(run.get("readyz")).isEqualTo("ready\n"));
      assertThat(run.metric("kelpline_held_files")).isOne();
      JsonNode listed = Cli.parse(run.get("api/failed"));
      assertThat(listed.findValuesAsText("status")).containsExactly("held", "skipped");

      zone.put("b.csv", "id\n1\n");
      assertThat(announcedAtThePrintedAddress(run.output())).contains(zone.path("b.csv"));
      eventually(() -> assertThat(run.output()).contains("Loaded 1 file with 1 row."));
    }
  }

  private void holdFirstVersion(LandingZone zone, Path table, String name) throws Exception {
    Location at = Location.parse("TABLE", table.toString());
    var spec =
        new PipelineSpec(zone.source(), at, PipelineSpec.defaultCheckpoint(at), Options.defaults());
    var takeover =
        new Takeover(
            spec,
            Tables.open(at, HadoopSettings.of(spec.options())),
            new LocalCheckpointStorage(table.resolve("_kelpline")));
    Path scratch = Files.createDirectory(folder.resolve("ledger"));
    try (Committer committer = takeover.claim(scratch, Outages.waitedOut(), new Metrics());
        var records = committer.ledger().all()) {
      FileRecord first = records.next();
      assertThat(first.path()).isEqualTo(zone.path(name));
      var reason = new Reason(Cause.OVERLAPS, "it repeats 2 rows");
      committer.commitToLedger(
          () -> List.of(new Change.Put(first.withoutRows(Status.HELD, reason))));
    }
  }

  /** The paths on the topic, as far as one that ends in .csv, for a consumer in a group. */
  private static List<String> announcedAtThePrintedAddress(String log) {
    MatchResult said =
        Pattern.compile("Started Kafka at (127\\.0\\.0\\.1:\\d+), with the topic (\\S+)\\. ")
            .matcher(log)
            .results()
            .findFirst()
            .orElseThrow();
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            said.group(1),
            "group.id",
            "mine",
            "auto.offset.reset",
            "earliest");
    List<String> paths = new ArrayList<>();
    try (var consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of(said.group(2)));
      eventually(
          () -> {
            consumer.poll(Duration.ofMillis(100)).forEach(message -> paths.add(message.key()));
            assertThat(paths).anyMatch(path -> path.endsWith(".csv"));
          });
    }
    return paths;
  }
}
