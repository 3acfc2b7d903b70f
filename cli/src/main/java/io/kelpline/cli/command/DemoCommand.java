package io.kelpline.cli.command;

import com.google.common.collect.Iterables;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.cli.config.HttpFlags;
import io.kelpline.cli.http.Endpoint;
import io.kelpline.cli.process.Exit;
import io.kelpline.cli.process.Signals;
import io.kelpline.cli.service.Service;
import io.kelpline.core.KelplineException;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.engine.identity.Landed;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.notifier.Topic;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** A whole pipeline on sample files, with nothing to set up. */
@Command(
    name = "demo",
    description = "Writes sample files live, and prints their rows and latency as they land.")
public final class DemoCommand extends BaseCommand {
  private static final Duration BETWEEN_FILES = Duration.ofMillis(500);
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  @picocli.CommandLine.Option(
      names = "--duration",
      paramLabel = "TIME",
      description = "How long to write files. Default: 20s.")
  String duration = "20s";

  @Mixin HttpFlags http = new HttpFlags();

  private final List<Long> latencies = new CopyOnWriteArrayList<>();
  private final Semaphore landed = new Semaphore(0);

  @Override
  int run(Options given) throws Exception {
    Duration length = Option.duration("--duration", duration, "").parse(duration);
    // The demo's files appear whole, and it is there to show the delay of each.
    Options options = given.with("quietPeriod", "0").with("minCommitInterval", "0");
    CompletableFuture<Void> stop = Signals.stopRequested();
    Location table =
        Location.parse(
            "TABLE", Files.createTempDirectory("kelpline-demo-").resolve("table").toString());
    try (ScratchFolder scratch = ScratchFolder.create();
        DemoZone zone = DemoZone.open(scratch, err());
        var service =
            new Service(
                new PipelineSpec(
                    zone.source(), table, PipelineSpec.defaultCheckpoint(table), options),
                Service.Parts.JOB_AND_NOTIFIER,
                (files, at) -> print(files, at, zone))) {
      http.find(config, HttpFlags.DEFAULT).ifPresent(endpoint -> serve(service, endpoint));
      err().println("Starting Kafka and Spark.");
      var ended =
          CompletableFuture.anyOf(
              stop,
              service.start(
                  Optional.empty(), servers -> new Topic(servers, "kelpline.files", options)));
      zone.write(0);
      // A scan may land the first file before the topic is being read.
      await(() -> service.waitingFor().isEmpty() && landed.tryAcquire(), ended);
      int files = 0;
      Instant end = Instant.now().plus(length);
      while (Instant.now().isBefore(end) && !ended.isDone()) {
        zone.write(++files);
        Thread.sleep(BETWEEN_FILES.toMillis());
      }
      int written = files;
      await(() -> landed.tryAcquire(written), ended);
    }
    List<Long> sorted = latencies.stream().skip(1).sorted().toList();
    if (!sorted.isEmpty()) {
      out()
          .printf(
              "%nAfter the first, which waited for the start, %s landed in a median of %d ms; the slowest took %d ms.%n",
              count(sorted.size(), "file"),
              sorted.get(sorted.size() / 2),
              Iterables.getLast(sorted));
    }
    out()
        .printf(
            "The table is kept. Try: kelpline sql %s \"SELECT item, sum(quantity) FROM t GROUP BY item\"%n",
            table);
    return Exit.DONE;
  }

  private void serve(Service service, Endpoint endpoint) {
    String url;
    try {
      url = service.serve(endpoint);
    } catch (KelplineException taken) {
      url = service.serve(new Endpoint(endpoint.host(), 0, endpoint.token()));
    }
    err().println("Dashboard: " + url);
  }

  private void await(BooleanSupplier hasLanded, CompletableFuture<?> ended)
      throws InterruptedException {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!ended.isDone() && !hasLanded.getAsBoolean()) {
      if (Instant.now().isAfter(deadline)) {
        throw new KelplineException(
            "The demo's files did not land within two minutes. --verbose may show why.");
      }
      Thread.sleep(20);
    }
    var unused = ended.getNow(null);
  }

  private void print(List<Landed> files, Instant at, DemoZone zone) {
    for (Landed file : files) {
      FileRecord record = file.record();
      long millis = Duration.between(record.times().completedAt(), at).toMillis();
      latencies.add(millis);
      out()
          .printf(
              "%-7s %s  %2d rows  %5d ms from file to commit  (table version %d)%n",
              Option.spelling(record.status()),
              zone.source().relative(record.path()),
              record.rows(),
              millis,
              record.tableVersion());
    }
    out().flush();
    landed.release(files.size());
  }
}
