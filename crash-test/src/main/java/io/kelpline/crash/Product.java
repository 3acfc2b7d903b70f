package io.kelpline.crash;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.cli.Main;
import io.kelpline.core.ScratchFolder;
import io.kelpline.engine.commit.TableCopy;
import io.kelpline.tables.catalog.Tables;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** How Kelpline's processes are started, and which of their endings are in order. */
record Product(
    String source,
    TableSet tables,
    Mode mode,
    Servers servers,
    Commands commands,
    WorkFolder folder,
    Report report) {
  private static final String DRIVER = "driver";
  private static final String FENCED = "Another Kelpline driver has taken over";

  Jvm notifier() throws IOException {
    return folder.launch("notifier", command("notify", source));
  }

  Jvm driver(String agentFlag) throws IOException {
    return folder.launch(DRIVER, ingest(agentFlag));
  }

  Jvm driverOnce(String agentFlag) throws IOException {
    List<String> words = ingest(agentFlag);
    words.add("--once");
    return folder.launch(DRIVER, words);
  }

  /** Of all tables, from copies of their ledgers such as a command makes. */
  History history() throws IOException {
    List<FileRecord> records = new ArrayList<>();
    List<String> jobFolders = new ArrayList<>();
    for (int table : tables.numbers()) {
      History one = historyOf(tables, table);
      records.addAll(one.records());
      jobFolders.addAll(one.jobFolders());
    }
    return new History(records, jobFolders);
  }

  static History historyOf(TableSet tables, int number) throws IOException {
    try (var scratch = ScratchFolder.create();
        var copy =
            TableCopy.open(
                hadoop -> Tables.open(tables.location(number), tables.options(), hadoop),
                tables.checkpoint(number),
                tables.options(),
                scratch)) {
      return History.of(copy.ledger());
    } catch (TableCopy.NoTableException e) {
      return new History(List.of(), List.of());
    }
  }

  /** Whether an outage may explain a failed read of the table or its checkpoint. */
  boolean mayHaveBeenCutOffSince(Instant began) {
    return !tables.location(0).isLocal() && !servers.haveServedSince(began.minusSeconds(5));
  }

  void wipeDriversTemporary() throws IOException {
    folder.wipeTemporary(DRIVER);
  }

  // A driver lives for a few batches, in which it is to take snapshots and prune too. The hourly
  // scan stays hourly: it would hide a lost event.
  private List<String> ingest(String agentFlag) {
    List<String> words = command("ingest", source);
    words.addAll(tables.arguments());
    if (tables.kind() != TableKind.DELTA) {
      // Few, so that snapshots expire in a short run too.
      words.addAll(List.of("-o", "tableFormat=iceberg", "-o", "maxSnapshots=100"));
    }
    words.add(0, agentFlag);
    words.addAll(List.of("-o", "checkpointSnapshotBatches=3", "-o", "checkpointGracePeriod=20s"));
    words.addAll(List.of("-o", "minCommitInterval=500ms"));
    words.addAll(List.of("-o", "maxRecordSize=" + Kind.MOST_RECORD_BYTES));
    mode.options().forEach(option -> words.addAll(List.of("-o", option)));
    if (tables.areMany()) {
      words.addAll(List.of("-o", "tablePerFolder=true"));
    }
    return words;
  }

  private List<String> command(String... start) {
    List<String> words = new ArrayList<>(List.of(Main.class.getName()));
    words.addAll(List.of(start));
    words.addAll(List.of("--kafka", servers.kafka(), "--http", "off", "-o", "quietPeriod=1s"));
    return words;
  }

  /** A process that has started must wait out any outage. */
  void endedByItself(Jvm process) throws IOException {
    boolean started =
        process.hasSaid("Loading " + source) || process.hasSaid("Announcing " + source);
    if (process.hasSaid(FENCED) && commands.mayHaveStoodInSince(process.startedAt())) {
      report.count("drivers fenced off by a command that had waited 30 s", process.lastWords());
    } else if (started || process.exitCode() != 1 || servers.haveServedSince(process.startedAt())) {
      report.problem("a process ended by itself: " + process.lastWords());
    } else {
      report.count("starts refused during an outage", process.lastWords());
    }
  }

  /** One of two drivers has ended. */
  void lostToRival(Jvm driver) throws IOException {
    if (driver.exitCode() == 1 && driver.hasSaid(FENCED)) {
      report.count("drivers fenced off", driver.lastWords());
    } else {
      endedByItself(driver);
    }
  }
}
