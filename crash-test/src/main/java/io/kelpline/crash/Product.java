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
record Product(Rig rig, TableSet tables, Commands commands) {
  static final String NOTIFIER = "notifier";
  static final String DRIVER = "driver";

  private static final String FENCED = "Another Kelpline driver has taken over";

  Plan plan() {
    return rig.plan;
  }

  Servers servers() {
    return rig.servers;
  }

  Upgrade upgrade() {
    return rig.upgrade;
  }

  Report report() {
    return rig.report;
  }

  Jvm notifier() throws IOException {
    return rig.folder.launch(
        NOTIFIER, upgrade().releaseOf(Fault.Part.NOTIFIER), service("notify", withSource()));
  }

  Jvm driver(String agentFlag) throws IOException {
    return launchDriver(agentFlag, withTables());
  }

  Jvm driverOnce(String agentFlag) throws IOException {
    List<String> arguments = withTables();
    arguments.add("--once");
    return launchDriver(agentFlag, arguments);
  }

  private Jvm launchDriver(String agentFlag, List<String> arguments) throws IOException {
    List<String> words = service("ingest", arguments);
    words.add(0, agentFlag);
    return rig.folder.launch(DRIVER, upgrade().releaseOf(Fault.Part.DRIVER), words);
  }

  /** With all of the driver's options, as the changelog asks before an upgrade. */
  void check() throws IOException, InterruptedException {
    Commands.requireSuccess(commands.attempt("check", withTables(), "check"));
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
    return !tables.location(0).isLocal() && !servers().haveServedSince(began.minusSeconds(5));
  }

  void wipeDriversTemporary() throws IOException {
    rig.folder.wipeTemporary(DRIVER);
  }

  // A driver lives for a few batches, in which it is to take snapshots and prune too. The hourly
  // scan stays hourly: it would hide a lost event.
  private List<String> withTables() {
    List<String> words = withSource();
    words.addAll(1, tables.arguments());
    if (tables.kind() != TableKind.DELTA) {
      // Few, so that snapshots expire in a short run too.
      words.addAll(List.of("-o", "tableFormat=iceberg", "-o", "maxSnapshots=100"));
    }
    words.addAll(List.of("-o", "checkpointSnapshotBatches=3", "-o", "checkpointGracePeriod=20s"));
    words.addAll(List.of("-o", "minCommitInterval=500ms"));
    words.addAll(List.of("-o", "maxRecordSize=" + Kind.MOST_RECORD_BYTES));
    addOptions(words, plan().mode().options());
    addOptions(words, plan().deployment().cleaning().options(rig.zone.archive().path()));
    if (tables.areMany()) {
      words.addAll(List.of("-o", "tablePerFolder=true"));
    }
    return words;
  }

  private List<String> withSource() {
    List<String> words = new ArrayList<>(List.of(rig.zone.source()));
    words.addAll(List.of("--kafka", servers().kafka(), "-o", "quietPeriod=1s"));
    addOptions(words, rig.filers.options());
    return words;
  }

  private static void addOptions(List<String> words, List<String> options) {
    options.forEach(option -> words.addAll(List.of("-o", option)));
  }

  private static List<String> service(String command, List<String> arguments) {
    List<String> words = new ArrayList<>(List.of(Main.class.getName(), command));
    words.addAll(arguments);
    words.addAll(List.of("--http", "off"));
    return words;
  }

  /** A process that has started must wait out any outage. */
  void endedByItself(Jvm process) throws IOException {
    String source = rig.zone.source();
    boolean started =
        process.hasSaid("Loading " + source) || process.hasSaid("Announcing " + source);
    if (process.hasSaid(FENCED) && commands.mayHaveStoodInSince(process.startedAt())) {
      report().count("drivers fenced off by a command that had waited 30 s", process.lastWords());
    } else if (started
        || process.exitCode() != 1
        || servers().haveServedSince(process.startedAt())) {
      report().problem("a process ended by itself: " + process.lastWords());
    } else {
      report().count("starts refused during an outage", process.lastWords());
    }
  }

  /** One of two drivers has ended. */
  void lostToRival(Jvm driver) throws IOException {
    if (driver.exitCode() == 1 && driver.hasSaid(FENCED)) {
      report().count("drivers fenced off", driver.lastWords());
    } else {
      endedByItself(driver);
    }
  }
}
