package io.kelpline.cli.command;

import com.google.common.base.Joiner;
import io.kelpline.cli.config.HttpFlags;
import io.kelpline.cli.config.Inventory;
import io.kelpline.cli.config.KafkaFlags;
import io.kelpline.cli.http.Endpoint;
import io.kelpline.cli.output.OutputFlag;
import io.kelpline.cli.process.Exit;
import io.kelpline.cli.process.Signals;
import io.kelpline.cli.service.FileLogs;
import io.kelpline.cli.service.Outcome;
import io.kelpline.cli.service.Service;
import io.kelpline.cli.service.Tally;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Terminal;
import io.kelpline.core.options.Options;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.notifier.Topic;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands that run the Spark job. */
public abstract class LoadCommand extends BaseCommand {
  /** With the notifier, and if need be Kafka. */
  @Command(
      name = "run",
      description = "Loads SOURCE into TABLE: the notifier and the Spark job in one process.")
  public static final class Run extends LoadCommand {
    @Override
    Optional<Topic> topic(Options options) {
      return kafka.find(config, options);
    }

    @Override
    Service.Parts parts() {
      return Service.Parts.JOB_AND_NOTIFIER;
    }
  }

  /** Beside a notifier that runs elsewhere. */
  @Command(
      name = "ingest",
      description = "Runs the Spark job alone, on the topic that `notify` writes.")
  public static final class Ingest extends LoadCommand {
    @Override
    Optional<Topic> topic(Options options) {
      return Optional.of(kafka.require(config, options));
    }

    @Override
    Service.Parts parts() {
      return Service.Parts.JOB;
    }
  }

  @Mixin StartArguments arguments = new StartArguments();

  @Option(names = "--once", description = "Loads what is there now, prints a summary and ends.")
  boolean once;

  @Mixin KafkaFlags kafka = new KafkaFlags();
  @Mixin HttpFlags http = new HttpFlags();
  @Mixin OutputFlag output = new OutputFlag();

  abstract Optional<Topic> topic(Options options);

  abstract Service.Parts parts();

  @Override
  int run(Options given) throws Exception {
    // Refuses a bad topic name now, and not once a broker has started.
    var unusedTopic = kafka.at("127.0.0.1:0", config, given);
    Optional<Endpoint> endpoint = http.find(config, once ? "off" : HttpFlags.DEFAULT);
    StartArguments.Start start = arguments.resolveToRun(config, given);
    start.onlyTable().ifPresent(Inventory::refuseUnknownFolder);
    Options options = start.pipelines().options();
    Optional<Topic> topic = topic(options);
    CompletableFuture<Void> stop = Signals.stopRequested();
    Logger log = LoggerFactory.getLogger(LoadCommand.class);
    if (!start.remembered().isEmpty()) {
      log.info(
          "Remembered from the last start: {}. --reset NAME returns one to its default.",
          Joiner.on(", ").withKeyValueSeparator('=').join(start.remembered()));
    }
    boolean isLone = start.onlyTable().isPresent();
    CompletableFuture<List<Outcome>> ended;
    List<String> refused;
    var all = new Tally();
    try (var logs = new FileLogs(once ? Level.DEBUG : Level.INFO);
        var service =
            new Service(
                start.pipelines(),
                isLone,
                once ? Service.Parts.JOB_ONCE : parts(),
                (name, words) -> all.andThen(logs.of(name, words)));
        var unused = new ProgressBar(err(), service.roster())) {
      Optional<String> url = endpoint.map(service::serve);
      ended = service.start(topic, servers -> kafka.at(servers, config, options));
      if (!once) {
        log.info("Loading {}.{}", describe(start), url.map(at -> " Dashboard: " + at).orElse(""));
      }
      CompletableFuture.anyOf(ended, stop).join();
      refused = service.roster().refusedFolders();
    }
    if (!once) {
      log.info("Stopped. {} since the start.", all.inWords());
      return Exit.DONE;
    }
    if (!ended.isDone() || ended.isCompletedExceptionally()) {
      throw new KelplineException(
          "Stopped before all files were loaded. Run again to go on; nothing is lost.");
    }
    var summary = new Summary(ended.join(), refused, isLone);
    summary.print(out(), output);
    return summary.exitCode();
  }

  private static String describe(StartArguments.Start start) {
    if (start.isWhole()) {
      return "%s from %s"
          .formatted(
              Terminal.count(start.pipelines().all().size(), "pipeline"),
              start.pipelines().source());
    }
    PipelineSpec only = start.pipelines().all().get(0).spec();
    return (start.onlyTable().isPresent() ? "%s into %s" : "each folder of %s into a table in %s")
        .formatted(only.source(), only.table());
  }
}
