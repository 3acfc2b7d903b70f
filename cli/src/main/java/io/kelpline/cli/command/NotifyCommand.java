package io.kelpline.cli.command;

import io.kelpline.cli.config.HttpFlags;
import io.kelpline.cli.config.KafkaFlags;
import io.kelpline.cli.config.NotifierScope;
import io.kelpline.cli.config.PipelineArguments;
import io.kelpline.cli.config.PipelineFlag;
import io.kelpline.cli.http.Endpoint;
import io.kelpline.cli.http.Health;
import io.kelpline.cli.http.Shown;
import io.kelpline.cli.http.StatusServer;
import io.kelpline.cli.process.Exit;
import io.kelpline.cli.process.Signals;
import io.kelpline.cli.service.Lookout;
import io.kelpline.core.Wait;
import io.kelpline.core.local.LocalStore;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.options.Options;
import io.kelpline.core.pending.PendingFiles;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.engine.spec.Preflight;
import io.kelpline.filer.FilerStore;
import io.kelpline.notifier.Notifier;
import io.kelpline.notifier.Topic;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The notifier alone. Nothing that it loads may need Spark or Hadoop. */
@Command(name = "notify", description = "Announces SOURCE's completed files on a Kafka topic.")
public final class NotifyCommand extends BaseCommand {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "SOURCE",
      description = PipelineArguments.SOURCE_HELP)
  @Nullable String source;

  @Mixin PipelineFlag pipeline = new PipelineFlag();
  @Mixin KafkaFlags kafka = new KafkaFlags();
  @Mixin HttpFlags http = new HttpFlags();

  @Override
  int run(Options given) throws IOException {
    Topic topic = kafka.require(config, given);
    Optional<Endpoint> endpoint = http.find(config, HttpFlags.DEFAULT);
    var scope =
        NotifierScope.of(
            Location.parseSource(config.require("source", source)), pipeline.name(), config, given);
    Location folder = scope.folder();
    Options options = scope.options();
    CompletableFuture<Void> stop = Signals.stopRequested();
    var metrics = new Metrics();
    try (topic;
        FileStore store =
            folder.isLocal() ? new LocalStore(folder) : new FilerStore(folder, options)) {
      Preflight.source(store);
      Preflight.noGlob(folder, options);
      topic.ensureExists();
      try (var notifier = new Notifier(store, topic, scope.filter(), options, metrics);
          var lookout = new Lookout(store, topic, metrics);
          StatusServer server =
              endpoint
                  .map(
                      at ->
                          new StatusServer(
                              at,
                              metrics,
                              health(notifier, lookout),
                              new Shown.Announcing(
                                  folder.toString(), topic.name(), topic.bootstrapServers())))
                  .orElse(null)) {
        new PendingFiles(notifier::pending).addGauges(metrics, () -> 0);
        notifier.start(stop::completeExceptionally);
        LoggerFactory.getLogger(NotifyCommand.class)
            .info(
                "Announcing {} on {}.{}",
                folder,
                topic.name(),
                server == null ? "" : " Dashboard: " + server.url());
        stop.join();
      }
    }
    return Exit.DONE;
  }

  private static Health health(Notifier notifier, Lookout lookout) {
    return new Health() {
      @Override
      public boolean isAlive() {
        return notifier.isAlive();
      }

      @Override
      public List<Wait> waitingFor() {
        return Wait.merge(
            Stream.concat(lookout.waitingFor().stream(), notifier.waitingFor().stream()));
      }
    };
  }
}
