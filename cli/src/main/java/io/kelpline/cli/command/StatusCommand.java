package io.kelpline.cli.command;

import io.kelpline.cli.command.StatusOfAll.Row;
import io.kelpline.cli.command.StatusOfAll.State;
import io.kelpline.cli.config.Inventory;
import io.kelpline.cli.config.NamedPipeline;
import io.kelpline.cli.output.Printer;
import io.kelpline.cli.process.Exit;
import io.kelpline.core.ScratchFolder;
import io.kelpline.core.Terminal;
import io.kelpline.core.options.Options;
import io.kelpline.engine.commit.TableCopy;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine.Command;

/** A table's pipeline at a glance, or a line for each of several. */
@Command(
    name = "status",
    description =
        "Sums up a table's pipeline: its source, last commit, files by status and options. Of several, it lists all, worst first.")
public final class StatusCommand extends TableCommand {
  @Override
  int run(TableCopy copy, Options options, ScratchFolder scratch) throws IOException {
    TableStatus status = TableStatus.read(copy);
    if (output.isForPeople()) {
      TableStatus.COLUMNS.stream()
          .filter(name -> !name.equals(TableStatus.OPTIONS))
          .forEach(
              name -> printLine(name, Objects.toString(status.values().get(name), "none yet")));
      status.remembered().forEach((name, value) -> printLine("option", name + "=" + value));
    } else {
      try (Printer printer = output.open(out(), TableStatus.COLUMNS)) {
        printer.printValues(TableStatus.COLUMNS.stream().map(status.values()::get).toArray());
      }
    }
    return Exit.DONE;
  }

  @Override
  boolean worksOnAQuery() {
    return true;
  }

  private void printLine(String name, String value) {
    out().printf("%-17s %s%n", name, Terminal.plain(value));
  }

  @Override
  int runOnAll(List<NamedPipeline> pipelines) throws IOException, InterruptedException {
    List<Row> rows = StatusOfAll.read(Inventory.of(pipelines));
    List<String> columns = output.isForPeople() ? StatusOfAll.BRIEF : StatusOfAll.COLUMNS;
    try (Printer printer = output.open(out(), columns)) {
      rows.forEach(row -> printer.printValues(columns.stream().map(row.values()::get).toArray()));
    }
    if (output.isForPeople()) {
      rows.stream()
          .filter(row -> row.troubled() > 0)
          .findFirst()
          .map(row -> row.pipeline().command("files", "--status", "failed,held"))
          .ifPresent(command -> say("For the reasons: %s", command));
    }
    return rows.stream().anyMatch(row -> row.state() == State.ERROR)
        ? Exit.NEEDS_A_LOOK
        : Exit.DONE;
  }
}
