package io.kelpline.engine.transform;

import com.google.common.base.Joiner;
import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import io.kelpline.core.options.Options;
import io.kelpline.formats.Drift;
import io.kelpline.formats.FileBytes;
import io.kelpline.formats.Format;
import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.Part;
import io.kelpline.formats.PartReader;
import io.kelpline.formats.Phase;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.RowReader;
import io.kelpline.formats.RowSink;
import io.kelpline.tables.RowRefusedException;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads files as {@code source}, and gives the table what a transform makes of their rows. */
public final class ShapedReader implements PartReader {
  private final Shaping shaping;
  private final Options options;
  private final Format format;
  private final Phase phase;
  private final RowReader source;
  private final Supplier<RowShaper> shaper;
  private final Supplier<TableFit> fit;
  private final Supplier<PassedColumns> passed;

  /** {@code now} is what current_timestamp() gives. */
  public ShapedReader(Shaping shaping, Options options, Format format, Phase phase, Instant now) {
    this.shaping = shaping;
    this.options = options;
    this.format = format;
    this.phase = phase;
    source = sourceReader(options);
    shaper = Suppliers.memoize(() -> new RowShaper(shaping, options, now));
    fit = Suppliers.memoize(() -> new TableFit(shaping.result(), shaping.table(), options));
    passed = Suppliers.memoize(() -> new PassedColumns(shaping));
  }

  private RowReader sourceReader(Options given) {
    return new RowReader(given, format, shaping.source(), phase, shaping.choice());
  }

  @Override
  public Optional<ReadResult.OtherFormat> lookAtLog(FileBytes file) throws IOException {
    return source.lookAtLog(file);
  }

  /** A part cannot know how many rows precede it, so a query that asks gets the file whole. */
  @Override
  public List<Part> split(FileBytes file, long targetBytes) throws IOException {
    return shaping.outline().readsRowNumber()
        ? List.of(new Part(0, file.size()))
        : source.split(file, targetBytes);
  }

  @Override
  public ReadResult read(FileBytes file, Part part, Drift drift, RowSink sink) throws IOException {
    if (!shaping.compiles() || (!shaping.fitsTable() && drift != Drift.RESCUE)) {
      return withoutShaping(file, part, drift, sink);
    }
    long rowsBefore = part.from() == 0 ? 0 : -1;
    if (rowsBefore < 0 && shaping.outline().readsRowNumber()) {
      ReadResult before =
          sourceReader(options.with(FormatOptions.MAX_RESCUED_SHARE.name(), "1"))
              .count(file, new Part(0, part.from()), sink);
      if (!(before instanceof ReadResult.Rows counted)) {
        return before;
      }
      rowsBefore = counted.rows();
    }
    PassedColumns.Sink around = passed.get().to(sink);
    TableFit.Sink table = fit.get().to(around);
    RowShaper.Sink rows = shaper.get().of(file, rowsBefore, table);
    ReadResult result =
        shaper.get().during(() -> source.read(file, part, drift, around.before(rows)));
    if (!(result instanceof ReadResult.Rows read)) {
      return result;
    }
    boolean keptNone = read.rows() > 0 && table.counted(read, null, List.of()).rows() == 0;
    return table.counted(
        read, notes(read, rows.droppedInDoubt(), keptNone), shaping.resultsOf(read.unended()));
  }

  /** While the query does not fit the source, or the table lacks some of its result. */
  private ReadResult withoutShaping(FileBytes file, Part part, Drift drift, RowSink sink)
      throws IOException {
    var onlyTheResult = new ReadResult.NeedsSchema(new StructType(), false);
    // The result's types must not be settled before those of its input, which this file may bring.
    if (shaping.compiles() && shaping.hasAllNamed()) {
      return onlyTheResult;
    }
    ReadResult result = readSource(file, part, drift, sink);
    if (result instanceof ReadResult.Rows read && read.rows() > 0) {
      return shaping.compiles() ? onlyTheResult : new ReadResult.Broken(shaping.misfit());
    }
    return result;
  }

  private @Nullable String notes(ReadResult.Rows read, boolean droppedInDoubt, boolean keptNone) {
    List<String> unseen = keptNone ? shaping.unseen() : List.of();
    return Strings.emptyToNull(
        Joiner.on("; ")
            .skipNulls()
            .join(
                read.leftOut(),
                droppedInDoubt ? "transform left out rows that could not be read whole" : null,
                unseen.isEmpty()
                    ? null
                    : "no file has had a value for " + String.join(", ", unseen)));
  }

  /** The rows may have been loaded by another query, so this one cannot fail them. */
  @Override
  public ReadResult count(FileBytes file, Part part, RowSink sink) throws IOException {
    try {
      if (shaping.compiles()) {
        return PartReader.super.count(file, part, sink);
      }
    } catch (RowRefusedException countedAsTheyAre) {
      sink.progressed();
    }
    return source.count(file, part, sink);
  }

  /**
   * Checks a part and finds its new columns, without the query. The sink hears only of progress.
   */
  public ReadResult readSource(FileBytes file, Part part, Drift drift, RowSink sink)
      throws IOException {
    return source.read(file, part, drift, row -> sink.progressed());
  }

  /** Gives a whole file's results, whatever columns the table has. The query must compile. */
  public ReadResult readResults(FileBytes file, ResultSink results) throws IOException {
    return source.read(
        file, new Part(0, file.size()), Drift.RESCUE, shaper.get().of(file, 0, results));
  }
}
