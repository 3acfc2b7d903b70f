package io.kelpline.engine.commit;

import io.kelpline.checkpoint.Change;
import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.checkpoint.DamagedCheckpointException;
import io.kelpline.checkpoint.Journal;
import io.kelpline.checkpoint.JournalRecord;
import io.kelpline.checkpoint.Ledger;
import io.kelpline.checkpoint.RecordId;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.Schemas;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.delta.DeltaLog;
import io.kelpline.tables.delta.TableRules;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A driver's start: checks that table and checkpoint agree, fences older drivers, then restores.
 */
public final class Recovery {
  private final PipelineSpec spec;
  private final DeltaLog log;
  private final CheckpointStorage storage;
  private boolean rebuilding;

  public Recovery(PipelineSpec spec, DeltaLog log, CheckpointStorage storage) {
    this.spec = spec;
    this.log = log;
    this.storage = storage;
  }

  /**
   * Refuses what a start would refuse, and changes nothing. A mistaken start must not fence off the
   * driver that is running.
   *
   * @return the table, if it exists
   */
  public Optional<TableVersion> check() throws IOException {
    try {
      // Before the table, which a running driver may be taking further.
      RecordId proven = Ledger.provenCommitted(storage);
      Optional<TableVersion> table = log.latest();
      Optional<Identity> identity = Identity.read(storage);
      if (identity.isEmpty() && !proven.equals(RecordId.NONE)) {
        throw new DamagedCheckpointException("it has a journal, but no identity");
      }
      if (identity.isPresent()) {
        requireSameSource(identity.get().source());
        requireSameTable(identity.get(), table);
      }
      if (table.isPresent()) {
        requireFit(table.get());
        if (proven.isAfter(table.get().lastRecord())) {
          throw TableWriter.rewound(spec.table(), "its log is older than the checkpoint");
        }
        rebuilding |=
            proven.equals(RecordId.NONE) && spec.options().get(IngestOptions.REBUILD_LEDGER);
        if (!rebuilding) {
          requireLedgerFor(table.get(), identity);
        }
      }
      if (table.isEmpty()) {
        var unused = newLayout();
      }
      return table;
    } catch (DamagedCheckpointException e) {
      throw damaged(spec.checkpoint(), e);
    }
  }

  /** Takes the table over. From then on, no older driver can commit. */
  public Committer claim(Path scratch, Outages outages, Metrics metrics, IoCounters output) {
    var journal = new Journal(storage, spec.options());
    TableWriter table = outages.get("open the table " + spec.table(), () -> fence(journal, output));
    try {
      Ledger ledger =
          outages.get(
              "read the checkpoint " + spec.checkpoint(),
              () ->
                  Ledger.open(storage, scratch, table.tip().lastRecord(), spec.options(), metrics));
      return new Committer(table, journal, ledger, outages);
    } catch (DamagedCheckpointException e) {
      // While this driver was frozen, a successor may have pruned what it was about to read.
      outages.run("open the table " + spec.table(), table::refresh);
      throw damaged(spec.checkpoint(), e);
    }
  }

  private TableWriter fence(Journal journal, IoCounters output) throws IOException {
    Optional<TableVersion> existing = check();
    TableVersion tip = existing.isPresent() ? existing.get() : TableWriter.create(log, newLayout());
    Identity.of(tip.tableId(), spec.source()).write(storage);
    var first = new RecordId(tip.lastRecord().epoch() + 1, 0);
    RecordId parent = rebuilding ? RecordId.NONE : tip.lastRecord();
    List<Change> settings = new ArrayList<>();
    if (rebuilding) {
      settings.add(new Change.Setting(Settings.REBUILT, Settings.PENDING));
    }
    if (parent.equals(RecordId.NONE) && isBlank(tip, spec.options())) {
      settings.add(new Change.Setting(Settings.FIRST_BATCH, Settings.PENDING));
    }
    journal.write(new JournalRecord(first, parent, settings));
    TableLayout layout =
        tip.layout().widenedTo(schemaAtStart(tip.layout().schema(), spec.options()));
    return TableWriter.claim(
        log, new TableChange(tip, layout, List.of(), List.of()), first, output);
  }

  /** A table's schema with Kelpline's own columns and those that the options declare. */
  public static StructType schemaAtStart(StructType existing, Options options) {
    StructType schema = existing;
    for (StructField own : OwnColumns.SCHEMA.fields()) {
      schema = List.of(schema.fieldNames()).contains(own.name()) ? schema : schema.add(own);
    }
    return Schemas.withDeclared(schema, options);
  }

  /** Whether a table has no rows, and no column but those that a start would have given it. */
  public static boolean isBlank(TableVersion table, Options options) throws IOException {
    Set<String> given = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    given.addAll(List.of(Schemas.initial(options).fieldNames()));
    given.addAll(table.layout().partitionColumns());
    return given.containsAll(List.of(table.layout().schema().fieldNames()))
        && table.countFiles() == 0;
  }

  private TableLayout newLayout() {
    return TableLayout.create(Schemas.initial(spec.options()), partitionBy().orElse(List.of()));
  }

  private Optional<List<String>> partitionBy() {
    return spec.options().find(IngestOptions.PARTITION_BY);
  }

  private void requireSameSource(Location known) {
    Location source = spec.source();
    if (!known.path().equals(source.path()) || known.isLocal() != source.isLocal()) {
      throw new KelplineException(
          "The table %s is loaded from %s, not from %s. Give each SOURCE a table of its own."
              .formatted(spec.table(), known, source));
    }
    if (!source.isLocal()
        && Collections.disjoint(known.addresses(), source.addresses())
        && !spec.options().get(IngestOptions.FILER_MOVED)) {
      throw new KelplineException(
          "The table %s is loaded from %s, not from %s. If that is the same SeaweedFS at a new address, start once with -o filerMoved=true."
              .formatted(spec.table(), known, source));
    }
  }

  private void requireSameTable(Identity identity, Optional<TableVersion> table) {
    if (table.filter(version -> version.tableId().equals(identity.tableId())).isEmpty()) {
      throw new KelplineException(
          "The checkpoint %s belongs to a table that is no longer at %s. Put that table back, or %s"
              .formatted(spec.checkpoint(), spec.table(), TableWriter.REBUILD));
    }
  }

  private void requireFit(TableVersion table) {
    TableRules.requireWritable(spec.table(), table);
    Options options = spec.options();
    if (options.get(IngestOptions.ON_CHANGE) == IngestOptions.OnChange.REPLACE
        || options.get(IngestOptions.ON_DELETE) == IngestOptions.OnDelete.REMOVE) {
      TableRules.requireRowsRemovable(spec.table(), table.layout());
    }
    List<String> actual = table.layout().partitionColumns();
    if (partitionBy()
        .filter(by -> !by.toString().equalsIgnoreCase(actual.toString()))
        .isPresent()) {
      throw new KelplineException(
          "The table %s is partitioned by %s, and that cannot change. Drop partitionBy, or load into a new table."
              .formatted(spec.table(), actual.isEmpty() ? "nothing" : String.join(", ", actual)));
    }
  }

  private void requireLedgerFor(TableVersion table, Optional<Identity> identity)
      throws IOException {
    if (identity.isEmpty()) {
      if (!table.lastRecord().equals(RecordId.NONE)) {
        throw new KelplineException(
            "Kelpline has loaded files into %s, but its checkpoint is not at %s. Name it with --checkpoint or, if it is lost, start with -o rebuildLedger=true, which takes the table's rows as loaded and loads the rest."
                .formatted(spec.table(), spec.checkpoint()));
      }
      return;
    }
    Optional<String> rewind = Rewinds.since(log, table);
    if (rewind.isPresent()) {
      throw TableWriter.rewound(spec.table(), rewind.get());
    }
    Ledger.verify(storage, table.lastRecord());
  }

  static KelplineException damaged(Location checkpoint, DamagedCheckpointException e) {
    return new KelplineException(
        "The checkpoint %s is damaged: %s. Restore it, or %s"
            .formatted(checkpoint, Outages.describe(e), TableWriter.REBUILD),
        e);
  }
}
