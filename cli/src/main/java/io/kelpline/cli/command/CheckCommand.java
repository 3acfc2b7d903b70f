package io.kelpline.cli.command;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.cli.config.Checkpoints;
import io.kelpline.cli.config.Inventory;
import io.kelpline.cli.config.KafkaFlags;
import io.kelpline.cli.config.NamedPipeline;
import io.kelpline.cli.config.PipelineFlag;
import io.kelpline.cli.output.OutputFlag;
import io.kelpline.cli.output.Printer;
import io.kelpline.cli.process.Exit;
import io.kelpline.cli.service.TrialStart;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.engine.commit.Settings;
import io.kelpline.engine.commit.TableCopy;
import io.kelpline.engine.commit.Takeover;
import io.kelpline.engine.operate.Preview;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.formats.Phase;
import io.kelpline.notifier.Topic;
import io.kelpline.tables.TableState;
import io.kelpline.tables.catalog.Tables;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** A dry run of a start. */
@Command(
    name = "check",
    description =
        "Tries the source, Kafka, the table and the checkpoint, and previews files and schema. Changes nothing.")
public final class CheckCommand extends BaseCommand {
  @Mixin StartArguments arguments = new StartArguments();
  @Mixin KafkaFlags kafka = new KafkaFlags();
  @Mixin OutputFlag output = new OutputFlag();

  @Override
  int run(Options given) throws IOException {
    StartArguments.Start start = arguments.resolve(config, given);
    PipelineSpec pipeline = onlyTable(start).spec();
    Options options = pipeline.options();
    try (FileStore store = pipeline.openStore();
        ScratchFolder scratch = ScratchFolder.create()) {
      Optional<TableState> table = TrialStart.of(pipeline);
      String topic = describe(kafka.find(config, options));
      Optional<String> format = Optional.empty();
      if (table.filter(version -> !version.lastRecord().equals(RecordId.NONE)).isPresent()
          && !options.get(IngestOptions.REBUILD_LEDGER)) {
        try (var copy =
            TableCopy.open(
                hadoop -> Tables.open(pipeline.table(), pipeline.options(), hadoop),
                pipeline.checkpoint(),
                options,
                scratch)) {
          format = copy.ledger().setting(Settings.FORMAT);
        }
      }
      StructType schema =
          Takeover.schemaAtStart(
              table.map(version -> version.layout().schema()).orElseGet(StructType::new), options);
      Phase phase =
          table.isEmpty() || Takeover.isBlank(table.get(), options)
              ? Phase.FIRST_BATCH
              : Phase.LATER;
      Preview preview =
          Preview.of(
              pipeline,
              store,
              schema,
              table.flatMap(version -> version.layout().sourceSchema()),
              format,
              phase);
      try (Printer printer = output.open(out(), List.of("part", "name", "result"))) {
        printer.printValues(
            "source",
            pipeline.source(),
            preview.files().isEmpty() ? "ok, with no file that matches yet" : "ok");
        printer.printValues(
            "kafka", kafka.find(config, options).map(Topic::name).orElse(null), topic);
        printer.printValues(
            "table",
            pipeline.table(),
            table.map(version -> "ok, at version " + version.number()).orElse("ok, to be made"));
        printer.printValues("checkpoint", pipeline.checkpoint(), "ok");
        start.remembered().forEach((name, value) -> printer.printValues("remembered", name, value));
        print(preview, printer);
      }
    }
    return Exit.DONE;
  }

  private static NamedPipeline onlyTable(StartArguments.Start start) throws IOException {
    List<NamedPipeline> all = start.pipelines().all();
    NamedPipeline first = all.get(0);
    if (!start.isWhole() && (first.folders().isPresent() || first.parent().isPresent())) {
      Checkpoints.checkFolderOfTables(first.parent().orElse(first).spec());
      Inventory.refuseUnknownFolder(first);
    }
    return start.onlyTable().orElseThrow(() -> PipelineFlag.missing(Inventory.of(all).names()));
  }

  private static String describe(Optional<Topic> topic) throws IOException {
    if (topic.isEmpty()) {
      return "none given: `run` starts its own";
    }
    try (Topic named = topic.get()) {
      return named.exists() ? "ok" : "ok, and the topic is to be made";
    }
  }

  private static void print(Preview preview, Printer printer) {
    preview
        .format()
        .ifPresent(format -> printer.printValues("format", Option.spelling(format), null));
    preview.files().forEach((path, result) -> printer.printValues("file", path, result));
    if (preview.more()) {
      printer.printValues("file", "...", "more, which are not previewed");
    }
    for (StructField column : preview.schema().fields()) {
      printer.printValues("column", column.name(), column.dataType().catalogString());
    }
    preview
        .unseen()
        .forEach(
            name ->
                printer.printValues(
                    "unseen", name, "transform reads it as null: no file has had a value for it"));
    for (int i = 0; i < preview.sample().size(); i++) {
      printer.printValues("row", Integer.toString(i + 1), preview.sample().get(i));
    }
  }
}
