package io.kelpline.engine.read;

import static java.util.Objects.requireNonNull;

import io.kelpline.columns.RowBatch;
import io.kelpline.columns.ShreddedRows;
import io.kelpline.core.Outages;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.keys.KeyRules;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.Part;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.RowSink;
import io.kelpline.notifier.NotifierOptions;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.RowRefusedException;
import io.kelpline.tables.RowSize;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.RowRules;
import io.kelpline.tables.parquet.RowWriter;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * One file's rows, held back until it is known to be sound. A few wait in memory and then join
 * other files' rows; more than that get data files of their own, which can be dropped whole.
 */
final class FileRows implements RowSink, AutoCloseable {
  private static final long MOST_WAITING_BYTES = 16L << 20;
  private static final long BYTES_IN_A_TURN = 1L << 20;
  private static final long WEIGHT_OF_A_LEAF = 256;

  /** Writing failed, which is no fault of the file or of its store. */
  static final class WriteException extends IOException {
    WriteException(IOException cause) {
      super(Outages.describe(cause), cause);
    }
  }

  /** Its data files would take longer than its share of the task. */
  static final class TooManyPartitionsException extends IOException {}

  /** What is the same for all files of a task. */
  static final class Shape {
    private final int path;
    private final int version;
    private final int ingestedAt;
    private final Long ingestedMicros;
    private final RowRules rules;
    private final @Nullable KeyRules keys;
    private final int mostPartitions;
    private final FileStore store;
    private final boolean usesMarkers;
    private final boolean takesColumns;
    private final int[] filePositions;
    private final int[] partitionSources;

    Shape(TableLayout layout, TaskResources resources, Instant ingested, int mostPartitions) {
      store = resources.store();
      usesMarkers = resources.spec().options().get(NotifierOptions.COMPLETION).usesMarkers();
      this.mostPartitions = mostPartitions;
      StructType schema = layout.schema();
      path = schema.fieldIndex(OwnColumns.FILE_PATH);
      version = schema.fieldIndex(OwnColumns.FILE_VERSION);
      ingestedAt = schema.fieldIndex(OwnColumns.INGESTED_AT);
      ingestedMicros = ChronoUnit.MICROS.between(Instant.EPOCH, ingested);
      rules = new RowRules(layout);
      takesColumns = RowWriter.takesColumns(layout);
      filePositions = layout.filePositions();
      partitionSources =
          layout.partitions().fields().stream()
              .mapToInt(field -> schema.fieldIndex(field.name()))
              .distinct()
              .toArray();
      keys =
          layout
              .keys()
              .map(given -> new KeyRules(schema, layout.partitionColumns(), given))
              .orElse(null);
    }
  }

  private final Shape shape;
  private final DataFiles files;
  private final Attempt attempt;
  private final UTF8String path;
  private final UTF8String version;
  private final Piece piece;
  private final List<WriteBehind.Rows> waiting = new ArrayList<>();
  private long waitingBytes;
  private long rows;
  private KeyRules.@Nullable Stamp stamp;
  private @Nullable RowWriter own;
  private @Nullable WriteBehind behind;

  FileRows(Shape shape, DataFiles files, Piece piece, Attempt attempt) {
    StoredFile file = piece.load().file();
    this.shape = shape;
    this.files = files;
    this.attempt = attempt;
    path = UTF8String.fromString(file.path());
    version = UTF8String.fromString(file.version());
    this.piece = piece;
  }

  private KeyRules.Stamp stamp(KeyRules keys) throws IOException {
    if (stamp == null) {
      stamp =
          keys.stampFor(piece.load(), changedAt(), piece.part() == null ? 0 : piece.part().from());
    }
    return stamp;
  }

  /** A filer's event has a time of its own, and who wins must not depend on having seen it. */
  private Instant changedAt() throws IOException {
    Notice.File notice = piece.load().notice();
    StoredFile file = notice.file();
    boolean hasOwnTime = notice.foundBy() == Notice.FoundBy.SCAN && !shape.usesMarkers;
    if (shape.store.source().isLocal() || hasOwnTime) {
      return file.changedAt();
    }
    return attempt
        .inStore(() -> shape.store.stat(file.path()))
        .filter(now -> now.version().equals(file.version()))
        .orElse(file)
        .changedAt();
  }

  @Override
  public void progressed() throws IOException {
    attempt.step();
  }

  @Override
  public void accept(@Nullable Object[] row) throws IOException {
    attempt.step();
    row[shape.path] = path;
    row[shape.version] = version;
    row[shape.ingestedAt] = shape.ingestedMicros;
    rows++;
    if (shape.keys != null) {
      stamp(shape.keys).apply(row, rows);
    }
    check(row);
    write(writer -> writer.write(row), writesAtOnce() ? 0 : RowSize.of(row));
  }

  private void check(@Nullable Object[] row) throws IOException {
    shape.rules.check(row, rows);
    if (shape.rules.partitions() > shape.mostPartitions) {
      throw new TooManyPartitionsException();
    }
  }

  @Override
  public void acceptAll(RowBatch batch) throws IOException {
    if (!shape.takesColumns) {
      batch.forEachRow(this::accept);
      return;
    }
    attempt.step();
    batch.fill(shape.path, path);
    batch.fill(shape.version, version);
    batch.fill(shape.ingestedAt, shape.ingestedMicros);
    List<Map<String, String>> partitions = new ArrayList<>();
    if (shape.partitionSources.length == 0) {
      rows += batch.rows();
    } else {
      batch.forEachRow(
          shape.partitionSources,
          row -> {
            rows++;
            check(row);
            partitions.add(shape.rules.partition());
          });
    }
    ShreddedRows stored = batch.shredded(shape.filePositions);
    ShreddedRows given = writesAtOnce() ? stored : stored.copy();
    write(
        writer -> writer.write(given, partitions),
        given.weight() + WEIGHT_OF_A_LEAF * given.leaves().size());
  }

  private boolean writesAtOnce() {
    return own != null && behind == null;
  }

  private void write(WriteBehind.Rows more, long bytes) throws WriteException {
    try {
      if (writesAtOnce()) {
        more.writeTo(requireNonNull(own));
        return;
      }
      waiting.add(more);
      waitingBytes += bytes;
      if (own == null && waitingBytes > MOST_WAITING_BYTES) {
        own = new RowWriter(files);
        moveTo(own);
        behind = isOnlyPart() ? new WriteBehind(own) : null;
      } else if (behind != null && waitingBytes > BYTES_IN_A_TURN) {
        behind.write(List.copyOf(waiting), waitingBytes > 4 * BYTES_IN_A_TURN);
        forgetWaiting();
      }
    } catch (IOException e) {
      throw new WriteException(e);
    }
  }

  /** Several parts keep the cores busy as it is. */
  private boolean isOnlyPart() {
    Part part = piece.part();
    return part != null && part.to() - part.from() == piece.load().file().size();
  }

  private void forgetWaiting() {
    waiting.clear();
    waitingBytes = 0;
  }

  /** When all have come, and the file brings no new column. */
  void end(ReadResult.Rows read) throws RowRefusedException {
    if (shape.keys != null && rows > 0) {
      shape.keys.checkEnd(read);
    }
  }

  /** Keeps the rows: in the shared writer if they are few, else in the files that are returned. */
  List<DataFile> keep(RowWriter shared) throws IOException {
    if (behind != null) {
      behind.drain();
    }
    moveTo(own == null ? shared : own);
    return own == null ? List.of() : own.finish();
  }

  private void moveTo(RowWriter writer) throws IOException {
    for (WriteBehind.Rows some : waiting) {
      some.writeTo(writer);
    }
    forgetWaiting();
  }

  @Override
  public void close() {
    forgetWaiting();
    if (behind != null) {
      behind.close();
    } else if (own != null) {
      own.close();
    }
  }
}
