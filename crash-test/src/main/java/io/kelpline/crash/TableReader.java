package io.kelpline.crash;

import io.delta.kernel.Scan;
import io.delta.kernel.Snapshot;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.kelpline.hadoop.SeaweedFileSystem;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;

/** Reads the table with Delta Kernel as any reader would. It reads each data file only once. */
final class TableReader {
  private static final long GARBLED = -1;

  private final Engine engine;
  private final String table;
  // Each row as its file's id and its number, in one long.
  private Map<String, long[]> byDataFile = Map.of();

  TableReader(String table) {
    this.table = table;
    var hadoop = new Configuration();
    SeaweedFileSystem.register(hadoop);
    engine = DefaultEngine.create(hadoop);
  }

  /** The newest version. A table that is not there yet has no rows. */
  TableRows read() throws IOException {
    Snapshot snapshot;
    try {
      snapshot = TableManager.loadSnapshot(table).build(engine);
    } catch (TableNotFoundException e) {
      return new TableRows(-1);
    }
    var rows = new TableRows(snapshot.getVersion());
    if (snapshot.getSchema().indexOf(Lines.FILE) < 0) {
      return rows;
    }
    var columns = List.of(Lines.FILE, Lines.ROW, Lines.CHECK);
    var schema = new StructType(columns.stream().map(snapshot.getSchema()::get).toList());
    if (hasTextChecks(schema)) {
      rows.noteTextChecks();
    }
    Scan scan = snapshot.getScanBuilder().withReadSchema(schema).build();
    Map<String, long[]> live = new HashMap<>();
    try (var files = Utils.intoRows(scan.getScanFiles(engine))) {
      while (files.hasNext()) {
        Row file = files.next();
        String path = InternalScanFileUtils.getAddFileStatus(file).getPath();
        long[] known = byDataFile.get(path);
        long[] content = known != null ? known : read(scan.getScanState(engine), file);
        live.put(path, content);
        for (long row : content) {
          if (row == GARBLED) {
            rows.addGarbled();
          } else {
            rows.add((int) (row >> 32), (int) row);
          }
        }
      }
    }
    byDataFile = live;
    return rows;
  }

  private long[] read(Row state, Row file) throws IOException {
    var data =
        engine
            .getParquetHandler()
            .readParquetFiles(
                Utils.singletonCloseableIterator(InternalScanFileUtils.getAddFileStatus(file)),
                ScanStateRow.getPhysicalDataReadSchema(state),
                Optional.empty())
            .map(FileReadResult::getData);
    LongStream.Builder content = LongStream.builder();
    try (var rows = Utils.intoRows(Scan.transformPhysicalData(engine, state, file, data))) {
      rows.forEachRemaining(row -> content.add(pack(row)));
    }
    return content.build().toArray();
  }

  private static long pack(Row row) {
    boolean sound =
        !row.isNullAt(0)
            && !row.isNullAt(1)
            && !row.isNullAt(2)
            && hasCheck(row, Lines.check(row.getLong(0), row.getLong(1)));
    return sound ? row.getLong(0) << 32 | row.getLong(1) : GARBLED;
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
