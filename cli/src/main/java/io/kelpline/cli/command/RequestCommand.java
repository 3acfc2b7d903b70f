package io.kelpline.cli.command;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.cli.output.Printer;
import io.kelpline.cli.process.Exit;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.core.options.Units;
import io.kelpline.core.store.FileStore;
import io.kelpline.engine.commit.TableCopy;
import io.kelpline.engine.operate.Request;
import io.kelpline.engine.read.Presence;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

/** The commands that leave a request in the checkpoint, for the driver to carry out. */
public abstract class RequestCommand extends TableCommand {
  /** For files that gave no rows. */
  @Command(
      name = "retry",
      description = "Reads failed and skipped files again, with the pipeline's present options.")
  public static final class Retry extends RequestCommand {
    @Override
    Request.Kind kind() {
      return Request.Kind.RETRY;
    }
  }

  /** For files that gave the wrong rows. */
  @Command(
      name = "reload",
      description =
          "Replaces the rows of loaded files that can still be read, and leaves all others.")
  public static final class Reload extends RequestCommand {
    @Override
    Request.Kind kind() {
      if (path == null && since == null) {
        throw new UsageException(
            "reload needs --path GLOB or --since T. For every file, write --path '*'.");
      }
      return Request.Kind.RELOAD;
    }
  }

  @picocli.CommandLine.Option(
      names = "--path",
      paramLabel = "GLOB",
      description = "Only files whose path ends like this.")
  @Nullable String path;

  @picocli.CommandLine.Option(
      names = "--since",
      paramLabel = "T",
      description =
          "Only files committed since a time (2026-05-01T08:00, UTC) or within a span (2h).")
  @Nullable String since;

  @picocli.CommandLine.Option(
      names = "--dry-run",
      description = "Lists the files, and asks for nothing.")
  boolean dryRun;

  abstract Request.Kind kind();

  @Override
  int run(TableCopy copy, Options options, ScratchFolder scratch) throws IOException {
    if (path != null) {
      var unused = paths(path);
    }
    var request = Request.of(kind(), path, since == null ? Instant.EPOCH : time(since));
    Predicate<FileRecord> selection = request.selection(copy.ledger());
    String verb = Option.spelling(request.kind());
    long files = 0;
    try (FileStore store = pipeline(copy, options).openStore();
        var records = copy.ledger().latestUnder("/", "");
        Printer printer = output.open(out(), List.of("path", "status", "rows", "action"))) {
      while (records.hasNext()) {
        FileRecord record = records.next();
        if (selection.test(record)) {
          boolean readable = Presence.ofVersion(store, record.path(), record.version()).isPresent();
          files += readable ? 1 : 0;
          printer.printValues(
              record.path(),
              Option.spelling(record.status()),
              record.rows(),
              readable ? verb : "leave: that version is gone");
        }
      }
    }
    if (files == 0 || dryRun) {
      err().printf("%s to %s. Nothing was asked for.%n", count(files, "file"), verb);
    } else {
      request.submit(copy.storage());
      err()
          .printf(
              "Asked to %s %s. A running pipeline does so within seconds; otherwise the next run does.%n",
              verb, count(files, "file"));
    }
    return Exit.DONE;
  }

  private static Instant time(String text) {
    try {
      return text.contains("-") ? Units.time(text) : Instant.now().minus(Units.duration(text));
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new UsageException(
          "--since takes a time such as 2026-05-01T08:00 or a span such as 2h, not '%s'."
              .formatted(text));
    }
  }
}
