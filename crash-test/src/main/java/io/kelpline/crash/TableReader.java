package io.kelpline.crash;

import static com.google.common.base.Preconditions.checkState;

import io.delta.kernel.Scan;
import io.delta.kernel.Snapshot;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.BasePrimitiveType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import io.kelpline.tables.storage.HadoopSettings;
import io.kelpline.testkit.StockIceberg;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.ValidationException;

/**
 * Reads the tables as any reader would: with Delta Kernel, or with Iceberg's own library and
 * Kernel's Parquet reader. It reads each data file only once.
 */
final class TableReader {
  private static final long GARBLED = -1;
  // Marks the second of the two rows that the transform makes of one.
  private static final long TWIN = 1L << 62;

  private final Configuration hadoop;
  private final Engine engine;
  private final TableSet tables;
  private final Mode mode;
  // Each row as its file's id and its number, in one long.
  private Map<String, long[]> byDataFile = Map.of();
  private TableRows last = new TableRows(-1);

  TableReader(TableSet tables, Mode mode) {
    this.tables = tables;
    this.mode = mode;
    hadoop = HadoopSettings.of(tables.options());
    engine = DefaultEngine.create(hadoop);
  }

  /**
   * The newest version of each table, under the sum of their numbers. The same object until one
   * changes.
   */
  TableRows read() throws IOException {
    Map<String, long[]> live = new HashMap<>();
    List<long[]> contents = new ArrayList<>();
    long version = 0;
    boolean textChecks = false;
    for (int table : tables.numbers()) {
      Version found =
          tables.kind() == TableKind.DELTA ? readDelta(table, live) : readIceberg(table, live);
      version += found.number;
      textChecks |= found.textChecks;
      contents.addAll(found.contents);
    }
    if (version != last.version() || !live.keySet().equals(byDataFile.keySet())) {
      last = unpack(version, contents);
      if (textChecks) {
        last.noteTextChecks();
      }
    }
    byDataFile = live;
    return last;
  }

  private record Version(long number, boolean textChecks, List<long[]> contents) {
    static Version blank(long number) {
      return new Version(number, false, List.of());
    }
  }

  private Version readDelta(int table, Map<String, long[]> live) throws IOException {
    Snapshot snapshot;
    try {
      snapshot = TableManager.loadSnapshot(tables.location(table).toString()).build(engine);
    } catch (TableNotFoundException e) {
      return Version.blank(0);
    }
    if (snapshot.getSchema().indexOf(Lines.FILE) < 0) {
      return Version.blank(snapshot.getVersion());
    }
    var schema = new StructType(columns().stream().map(snapshot.getSchema()::get).toList());
    Scan scan = snapshot.getScanBuilder().withReadSchema(schema).build();
    return new Version(snapshot.getVersion(), hasTextChecks(schema), read(scan, table, live));
  }

  private Version readIceberg(int number, Map<String, long[]> live) throws IOException {
    Table table;
    try {
      table = StockIceberg.open(tables.location(number), tables.options(), hadoop);
    } catch (NoSuchTableException e) {
      return Version.blank(0);
    } catch (ValidationException e) {
      // A table that is being made has its hint before its first version.
      if (String.valueOf(e.getMessage()).contains("version 1 is missing")) {
        return Version.blank(0);
      }
      throw e;
    }
    long version = ((HasTableOperations) table).operations().current().lastSequenceNumber();
    if (table.schema().findField(Lines.FILE) == null) {
      return Version.blank(version);
    }
    var schema = new StructType();
    for (String column : columns()) {
      schema =
          schema.add(
              column,
              BasePrimitiveType.createPrimitive(
                  table.schema().findType(column).typeId().name().toLowerCase(Locale.ROOT)));
    }
    List<long[]> contents = new ArrayList<>();
    try (var tasks = table.newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        checkState(task.deletes().isEmpty(), "Kelpline has left a delete file");
        contents.add(
            readOnce(
                FileStatus.of(task.file().location(), task.file().fileSizeInBytes(), 0),
                schema,
                number,
                live));
      }
    }
    return new Version(version, hasTextChecks(schema), contents);
  }

  private long[] readOnce(FileStatus file, StructType schema, int table, Map<String, long[]> live)
      throws IOException {
    long[] content = byDataFile.get(file.getPath());
    if (content == null) {
      var data = readParquet(file, schema);
      content =
          packAll(data.map(batch -> new FilteredColumnarBatch(batch, Optional.empty())), table);
    }
    live.put(file.getPath(), content);
    return content;
  }

  /** Plain Parquet files, as one version. */
  TableRows read(long version, List<Path> files) throws IOException {
    var schema = new StructType();
    for (String column : columns()) {
      schema = schema.add(column, LongType.LONG);
    }
    Map<String, long[]> live = new HashMap<>();
    List<long[]> contents = new ArrayList<>();
    for (Path file : files) {
      contents.add(readOnce(FileStatus.of(file.toString(), Files.size(file), 0), schema, 0, live));
    }
    byDataFile = live;
    return unpack(version, contents);
  }

  private List<String> columns() {
    return switch (mode) {
      case PLAIN -> List.of(Lines.FILE, Lines.ROW, Lines.CHECK);
      case TRANSFORM -> List.of(Lines.FILE, Lines.ROW, Lines.CHECK, Mode.COPY);
      case KEYS -> List.of(Lines.FILE, Lines.ROW, Lines.CHECK, Lines.KEY);
    };
  }

  private List<long[]> read(Scan scan, int table, Map<String, long[]> live) throws IOException {
    List<long[]> contents = new ArrayList<>();
    try (var files = Utils.intoRows(scan.getScanFiles(engine))) {
      while (files.hasNext()) {
        Row file = files.next();
        var deleted = InternalScanFileUtils.getDeletionVectorDescriptorFromRow(file);
        String name =
            InternalScanFileUtils.getAddFileStatus(file).getPath()
                + (deleted == null ? "" : " " + deleted.getUniqueId());
        long[] known = byDataFile.get(name);
        long[] content = known != null ? known : read(scan.getScanState(engine), file, table);
        live.put(name, content);
        contents.add(content);
      }
    }
    return contents;
  }

  private long[] read(Row state, Row file, int table) throws IOException {
    var data =
        readParquet(
            InternalScanFileUtils.getAddFileStatus(file),
            ScanStateRow.getPhysicalDataReadSchema(state));
    return packAll(Scan.transformPhysicalData(engine, state, file, data), table);
  }

  private CloseableIterator<ColumnarBatch> readParquet(FileStatus file, StructType schema)
      throws IOException {
    return engine
        .getParquetHandler()
        .readParquetFiles(Utils.singletonCloseableIterator(file), schema, Optional.empty())
        .map(FileReadResult::getData);
  }

  private long[] packAll(CloseableIterator<FilteredColumnarBatch> batches, int table)
      throws IOException {
    LongStream.Builder content = LongStream.builder();
    try (var rows = Utils.intoRows(batches)) {
      rows.forEachRemaining(row -> content.add(pack(row, table)));
    }
    return content.build().toArray();
  }

  private long pack(Row row, int table) {
    if (IntStream.range(0, row.getSchema().length()).anyMatch(row::isNullAt)) {
      return GARBLED;
    }
    int file = (int) row.getLong(0);
    int number = (int) row.getLong(1);
    if (!hasCheck(row, Lines.check(row.getLong(0), row.getLong(1)))
        || tables.numberOf(file) != table) {
      return GARBLED;
    }
    long packed = (long) file << 32 | number;
    return switch (mode) {
      case PLAIN -> packed;
      case TRANSFORM ->
          switch (Math.floorMod(wholeNumber(row, 3) - number, 3)) {
            case 1 -> packed;
            case 2 -> packed | TWIN;
            default -> GARBLED;
          };
      case KEYS ->
          row.getLong(3) == Change.of(file, number).key()
                  || row.getLong(3) == Change.ofOwnKey(file, number).key()
              ? packed
              : GARBLED;
    };
  }

  private static long wholeNumber(Row row, int column) {
    return row.getSchema().at(column).getDataType() instanceof IntegerType
        ? row.getInt(column)
        : row.getLong(column);
  }

  private TableRows unpack(long version, List<long[]> contents) {
    var rows = new TableRows(version);
    var twins = new TableRows(version);
    for (long[] content : contents) {
      for (long row : content) {
        if (row == GARBLED) {
          rows.addGarbled();
        } else {
          ((row & TWIN) == 0 ? rows : twins).add((int) ((row & ~TWIN) >> 32), (int) row);
        }
      }
    }
    if (mode == Mode.TRANSFORM) {
      rows.pairWith(twins);
    }
    return rows;
  }

  private static boolean hasCheck(Row row, long check) {
    return hasTextChecks(row.getSchema())
        ? row.getString(2).equals(Long.toString(check))
        : row.getLong(2) == check;
  }

  private static boolean hasTextChecks(StructType schema) {
    return schema.at(2).getDataType() instanceof StringType;
  }
}
