package io.kelpline.cli.command;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Status;
import io.kelpline.checkpoint.Times;
import io.kelpline.cli.find.Sought;
import io.kelpline.cli.find.StoreSearch;
import io.kelpline.cli.output.Printer;
import io.kelpline.cli.process.Exit;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.options.Glob;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.engine.commit.TableCopy;
import io.kelpline.engine.operate.History;
import io.kelpline.engine.spec.PipelineSpec;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The file history. */
@Command(
    name = "files",
    description = "Lists what became of each file, or says why a path is not loaded.")
public final class FilesCommand extends TableCommand {
  private static final int MOST_SUGGESTED = 10;
  private static final List<String> BRIEF =
      List.of("path", "status", "rows", "rescued_rows", "committed_at", "table_version", "reason");
  // A record is written before its commit, so it cannot say how long that took.
  private static final List<String> STAGES = List.of("notify_ms", "queue_ms", "read_ms");

  @Option(
      names = "--status",
      paramLabel = "S",
      split = ",",
      description = "loaded, empty, unchanged, held, failed, skipped, superseded or missing.")
  Set<Status> statuses = new HashSet<>();

  @Option(
      names = "--path",
      paramLabel = "GLOB",
      description = "A name, a path or address, or a glob for a path's end.")
  @Nullable String path;

  @Override
  int run(TableCopy copy, Options options, ScratchFolder scratch) throws IOException {
    Predicate<String> wanted = path == null ? any -> true : paths(glob(path, copy));
    History history = history(copy);
    List<String> columns = new ArrayList<>(output.isForPeople() ? BRIEF : History.COLUMNS);
    if (output.isForPeople()) {
      columns.addAll(columns.size() - 1, STAGES);
    }
    boolean known = false;
    try (var records = copy.ledger().all();
        Printer printer = output.open(out(), columns)) {
      for (long seen = 0; records.hasNext() && isHeard(seen); seen++) {
        FileRecord record = records.next();
        boolean matches = wanted.test(record.path());
        known |= matches;
        if (matches && (statuses.isEmpty() || statuses.contains(record.status()))) {
          ObjectNode json = withStages(history.json(record), record.times());
          printer.print(columns.stream().map(json::get).toList());
        }
      }
    }
    if (!known && path != null) {
      explain(path, copy, pipeline(copy, options));
    }
    return Exit.DONE;
  }

  @Override
  boolean worksOnAQuery() {
    return true;
  }

  private static ObjectNode withStages(ObjectNode json, Times times) {
    List<Instant> steps =
        List.of(times.completedAt(), times.publishedAt(), times.admittedAt(), times.readAt());
    for (int i = 0; i < STAGES.size(); i++) {
      json.put(
          STAGES.get(i), Math.max(0, Duration.between(steps.get(i), steps.get(i + 1)).toMillis()));
    }
    return json;
  }

  private void explain(String glob, TableCopy copy, PipelineSpec pipeline) throws IOException {
    if (glob.matches("(?s)(.*[^\\\\])?\\*.*")) {
      say("No file in the history matches %s.", glob);
      return;
    }
    var sought = new Sought(glob.replaceAll("\\\\(.)", "$1"), pipeline.source());
    List<String> lines = new ArrayList<>();
    try (var records = copy.ledger().latestUnder(pipeline.source().prefix(), "")) {
      Streams.stream(records)
          .filter(record -> sought.matches(record.path()))
          .limit(MOST_SUGGESTED)
          .map(
              record ->
                  "The history has %s: %s"
                      .formatted(
                          record.path(),
                          chosen().command("files", "--path", Glob.escape(record.path()))))
          .forEach(lines::add);
    }
    try (FileStore store = pipeline.openStore()) {
      StoreSearch.Result stored = StoreSearch.of(sought, pipeline, store, copy.ledger());
      stored.files().forEach(file -> lines.add(file.sentence()));
      if (lines.isEmpty()) {
        lines.add(sought.noMatch(stored.answered()));
      }
      stored.caveat().ifPresent(lines::add);
    }
    lines.forEach(line -> say("%s", line));
  }
}
