package io.kelpline.engine.operate;

import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.UnreadableFileException;
import io.kelpline.core.store.VersionGoneException;
import io.kelpline.engine.keys.KeyRules;
import io.kelpline.engine.read.StoredBytes;
import io.kelpline.engine.spec.ShapingOptions;
import io.kelpline.engine.transform.ShapedReader;
import io.kelpline.engine.transform.Shaping;
import io.kelpline.engine.transform.Transform;
import io.kelpline.formats.Drift;
import io.kelpline.formats.Format;
import io.kelpline.formats.Part;
import io.kelpline.formats.PartReader;
import io.kelpline.formats.Phase;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.RowJson;
import io.kelpline.formats.RowReader;
import io.kelpline.formats.RowSink;
import io.kelpline.formats.Schemas;
import io.kelpline.tables.RowRefusedException;
import io.kelpline.tables.RowSize;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads files one after another as a load would, and keeps only the schema and a few rows. */
final class TrialLoad {
  private static final long MOST_BYTES = 8L << 20;
  private static final int SAMPLE_ROWS = 5;

  /** Stops a read that has seen enough. */
  private static final class EnoughException extends IOException {}

  private final Options options;
  private final FileStore store;
  private final Phase phase;
  private final @Nullable Transform transform;
  private final List<String> sample = new ArrayList<>();
  private StructType table;
  private Optional<String> sourceSchema;

  TrialLoad(
      Options options,
      FileStore store,
      StructType table,
      Optional<String> sourceSchema,
      Phase phase) {
    this.options = options;
    this.store = store;
    this.table = table;
    this.sourceSchema = sourceSchema;
    this.phase = phase;
    transform = Transform.of(options).orElse(null);
  }

  StructType schema() {
    return table;
  }

  List<String> sample() {
    return sample;
  }

  List<String> unseen() {
    return transform == null ? List.of() : transform.under(table, sourceSchema).unseen();
  }

  /** Says what would become of the file. One that would fail leaves no column or row. */
  String read(StoredFile file, Format format) throws IOException {
    StructType tableBefore = table;
    Optional<String> sourceBefore = sourceSchema;
    int rowsBefore = sample.size();
    String fault;
    try {
      ReadResult result = read(file, format, Drift.SAMPLE);
      // A transform may ask for its result's columns before the file asks for its own.
      for (int round = 0; result instanceof ReadResult.NeedsSchema needs; round++) {
        widen(needs.wanted(), format);
        sample.subList(rowsBefore, sample.size()).clear();
        result =
            read(
                file, format, round == 0 && needs.wanted().isEmpty() ? Drift.SAMPLE : Drift.RESCUE);
      }
      if (!(result instanceof ReadResult.Broken broken)) {
        return describe(result);
      }
      fault = broken.reason();
    } catch (EnoughException e) {
      return "begins well; too large to preview in full";
    } catch (UnreadableFileException | VersionGoneException | RowRefusedException e) {
      fault = e.getMessage();
    }
    table = tableBefore;
    sourceSchema = sourceBefore;
    sample.subList(rowsBefore, sample.size()).clear();
    return "failed: " + fault;
  }

  private void widen(StructType wanted, Format format) {
    if (transform == null) {
      table = Schemas.merge(table, List.of(wanted), options, format, phase);
    } else {
      Shaping wider =
          transform.widened(transform.under(table, sourceSchema), List.of(wanted), format, phase);
      table = wider.table();
      sourceSchema = Optional.of(wider.source().json());
    }
  }

  private ReadResult read(StoredFile file, Format format, Drift drift) throws IOException {
    PartReader reader =
        transform == null
            ? new RowReader(options, format, table, phase)
            : new ShapedReader(
                transform.under(table, sourceSchema), options, format, phase, Instant.now());
    KeyRules keys =
        ShapingOptions.keys(options)
            .map(given -> new KeyRules(table, List.of(), given))
            .orElse(null);
    var sink =
        new RowSink() {
          private long bytes;
          private long rows;

          @Override
          public void accept(@Nullable Object[] row) throws IOException {
            if (keys != null) {
              keys.check(row, ++rows);
            }
            if (transform != null && sample.size() < SAMPLE_ROWS) {
              sample.add(RowJson.of(row, table));
            }
            count(RowSize.of(row));
          }

          /** A filter may drop every row of a large file. */
          @Override
          public void progressed() throws EnoughException {
            count(transform == null ? 0 : Long.BYTES);
          }

          private void count(long more) throws EnoughException {
            bytes += more;
            if (bytes > MOST_BYTES) {
              throw new EnoughException();
            }
          }
        };
    ReadResult result =
        reader.read(
            StoredBytes.streamed(store, file, FileStore.Pin.PREFIX),
            new Part(0, file.size()),
            drift,
            sink);
    if (keys != null && result instanceof ReadResult.Rows read && read.rows() > 0) {
      keys.checkEnd(read);
    }
    return result;
  }

  private static String describe(ReadResult result) {
    if (result instanceof ReadResult.OtherFormat other) {
      return "skipped: " + other.reason();
    }
    var read = (ReadResult.Rows) result;
    if (read.rowsRead() == 0) {
      return "empty";
    }
    return read.rows()
        + (read.rows() == 1 ? " row" : " rows")
        + (read.rows() == read.rowsRead() ? "" : " from its " + read.rowsRead())
        + (read.rescuedRows() == 0 ? "" : ", %d with rescued data".formatted(read.rescuedRows()))
        + (read.leftOut() == null ? "" : "; " + read.leftOut());
  }
}
