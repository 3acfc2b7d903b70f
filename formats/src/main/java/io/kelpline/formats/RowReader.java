package io.kelpline.formats;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.function.Predicate.not;

import io.kelpline.core.options.Options;
import io.kelpline.formats.archive.ArchiveReader;
import io.kelpline.formats.avro.AvroReader;
import io.kelpline.formats.csv.CsvReader;
import io.kelpline.formats.input.Guard;
import io.kelpline.formats.input.TextFiles;
import io.kelpline.formats.json.JsonReader;
import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.limit.Excerpt;
import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.limit.OtherFormatException;
import io.kelpline.formats.log.LogReader;
import io.kelpline.formats.orc.OrcReader;
import io.kelpline.formats.parquet.ParquetReader;
import io.kelpline.formats.row.FolderColumns;
import io.kelpline.formats.row.FormatReader;
import io.kelpline.formats.row.RescueShare;
import io.kelpline.formats.row.RowBuilder;
import io.kelpline.formats.schema.ColumnTree;
import io.kelpline.formats.schema.SchemaRules;
import io.kelpline.formats.schema.Types;
import io.kelpline.formats.text.BinaryFileReader;
import io.kelpline.formats.text.LineReader;
import io.kelpline.formats.value.Scalars;
import io.kelpline.formats.xml.XmlReader;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads files of one format against one schema. Make one per task: it is not safe for threads. */
@SuppressWarnings("Finally") // A failure of the store or sink overrides every other outcome.
public final class RowReader implements PartReader {
  private static final int MAX_NAMES_SHOWN = 20;

  private final StructType table;
  private final SchemaRules rules;
  private final Format format;
  private final Phase phase;
  private final Scalars scalars;
  private final Limits limits;
  private final RescueShare rescueShare;
  private final LogReader logs;
  private final FormatReader reader;
  private final int rescuedAt;
  private @Nullable ColumnTree unchanged;
  private @Nullable Set<StructField> asItIs;
  private StructType lastWanted;

  /**
   * @param tableSchema the whole table, with {@link OwnColumns} anywhere in it
   */
  public RowReader(Options options, Format format, StructType tableSchema, Phase phase) {
    this(options, format, tableSchema, phase, ColumnChoice.ALL);
  }

  /** For the source of a query, whose schema stands in for the table's. */
  public RowReader(
      Options options, Format format, StructType tableSchema, Phase phase, ColumnChoice choice) {
    this.format = format;
    this.phase = phase;
    table = tableSchema;
    lastWanted = tableSchema;
    rules = SchemaRules.of(options, choice);
    scalars = new Scalars(options);
    rescuedAt = Types.indexOf(table, OwnColumns.RESCUED_DATA);
    checkArgument(rescuedAt >= 0, "The schema lacks %s", OwnColumns.RESCUED_DATA);
    limits = Limits.of(options);
    rescueShare = new RescueShare(options);
    FormatReader ofFormat =
        switch (format) {
          case CSV ->
              new CsvReader(options, new TextFiles(options, limits), scalars, rules.schema());
          case JSON -> new JsonReader(new TextFiles(options, limits), scalars, limits);
          case XML -> new XmlReader(options, scalars, limits);
          case TEXT -> new LineReader(new TextFiles(options, limits), scalars);
          case PARQUET -> new ParquetReader(scalars, limits);
          case ORC -> new OrcReader(scalars, limits);
          case AVRO -> new AvroReader(scalars, limits);
          case BINARY_FILE -> new BinaryFileReader(scalars, limits);
        };
    logs = new LogReader(ofFormat, format, options, table);
    reader =
        format == Format.BINARY_FILE
            ? ofFormat
            : new ArchiveReader(logs, format, options, phase, scalars);
  }

  @Override
  public Optional<ReadResult.OtherFormat> lookAtLog(FileBytes file) throws IOException {
    Guard guard = new Guard(file, row -> {});
    try {
      return logs.refusal(guard).map(ReadResult.OtherFormat::new);
    } catch (BrokenFileException reportedByRead) {
      return Optional.empty();
    } finally {
      guard.rethrow();
    }
  }

  @Override
  public ReadResult read(FileBytes file, Part part, Drift drift, RowSink sink) throws IOException {
    if (part.from() == part.to()) {
      return new ReadResult.Rows(0, 0, true);
    }
    ColumnTree tree = tree(drift);
    Guard guard = new Guard(file, sink);
    RowBuilder rows =
        new RowBuilder(
            tree, new FolderColumns(file.relativePath(), scalars), drift, limits, rescuedAt, guard);
    boolean resumable;
    try {
      resumable = reader.read(guard, part, rows);
      rows.flush();
    } catch (BrokenFileException e) {
      return broken(e.reason());
    } catch (OtherFormatException e) {
      return new ReadResult.OtherFormat(e.reason());
    } catch (IOException | RuntimeException | StackOverflowError e) {
      if (e instanceof CancellationException || Thread.currentThread().isInterrupted()) {
        throw e;
      }
      // The same bytes would do it again, and hold up every other file for ever.
      return broken(BrokenFileException.unexpected(e).reason());
    } finally {
      guard.rethrow();
    }
    if (rows.rows() == 0 || !tree.hasChanged()) {
      Optional<String> refusal = rescueShare.refusal(rows);
      // The share is that of the whole file, of which this may be only the end.
      if (refusal.isPresent() && part.from() > 0 && part.to() == file.size()) {
        ReadResult whole =
            read(file, new Part(0, part.to()), Drift.RESCUE, row -> sink.progressed());
        if (!(whole instanceof ReadResult.Rows)) {
          return whole;
        }
        refusal = Optional.empty();
      }
      return refusal.isPresent()
          ? broken(refusal.get())
          : new ReadResult.Rows(
              rows.rows(),
              rows.rescuedRows(),
              resumable,
              rows.leftOut(),
              rows.rows(),
              rows.unended());
    } else if (!tree.forbidden().isEmpty()) {
      return refuse(tree.forbidden());
    }
    tree.findMaps();
    // A batch's files mostly want the same, and one instance is serialized only once.
    StructType wanted = changesIn(tree);
    lastWanted = wanted.equals(lastWanted) ? lastWanted : wanted;
    return new ReadResult.NeedsSchema(lastWanted, resumable && rows.wantsMore());
  }

  @Override
  public List<Part> split(FileBytes file, long targetBytes) throws IOException {
    checkArgument(targetBytes > 0);
    List<Part> whole = List.of(new Part(0, file.size()));
    Guard guard = new Guard(file, row -> {});
    try {
      return file.size() <= targetBytes ? whole : reader.split(guard, targetBytes);
    } catch (BrokenFileException reportedByRead) {
      return whole;
    } finally {
      guard.rethrow();
    }
  }

  /** Without the columns that stay as they are: each of a batch's files may want something else. */
  private StructType changesIn(ColumnTree tree) {
    if (asItIs == null) {
      asItIs = new HashSet<>(List.of(wantedBy(ColumnTree.frozen(table, rules, phase))));
    }
    return new StructType(
        Arrays.stream(wantedBy(tree)).filter(not(asItIs::contains)).toArray(StructField[]::new));
  }

  private static StructField[] wantedBy(ColumnTree tree) {
    return ((StructType) tree.root().toWanted()).fields();
  }

  private ColumnTree tree(Drift drift) {
    boolean frozen = drift == Drift.RESCUE;
    if (unchanged == null || unchanged.hasChanged() || unchanged.isFrozen() != frozen) {
      unchanged =
          frozen
              ? ColumnTree.frozen(table, rules, phase)
              : ColumnTree.growing(table, rules, phase).findingMaps(format);
    }
    return unchanged;
  }

  private ReadResult broken(String reason) {
    return new ReadResult.Broken(
        rules.choice().withholds() ? Excerpt.withheldFrom(reason) : Excerpt.shownIn(reason));
  }

  private ReadResult refuse(List<String> columns) {
    String names = columns.stream().limit(MAX_NAMES_SHOWN).collect(Collectors.joining(", "));
    return broken(
        "it has new columns%s, and schemaEvolutionMode is failOnNewColumns. Add them to schemaHints or change the mode, then run `kelpline retry`."
            .formatted(
                Excerpt.inBrackets(names + (columns.size() > MAX_NAMES_SHOWN ? ", ..." : ""))));
  }
}
