package io.kelpline.ingest;

import io.delta.kernel.Scan;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.StructType;
import io.kelpline.core.store.Location;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;

/** Reads a column with none of Kelpline's code. */
final class KernelReader {
  private KernelReader() {}

  /** None if the table has no such column yet. */
  static List<Long> longs(Location table, Configuration hadoop, String column) throws IOException {
    Engine engine = DefaultEngine.create(hadoop);
    var snapshot = TableManager.loadSnapshot(HadoopSettings.path(table).toString()).build(engine);
    List<Long> values = new ArrayList<>();
    if (snapshot.getSchema().indexOf(column) < 0) {
      return values;
    }
    Scan scan =
        snapshot
            .getScanBuilder()
            .withReadSchema(new StructType().add(snapshot.getSchema().get(column)))
            .build();
    Row state = scan.getScanState(engine);
    try (var files = Utils.intoRows(scan.getScanFiles(engine))) {
      while (files.hasNext()) {
        Row file = files.next();
        var data =
            engine
                .getParquetHandler()
                .readParquetFiles(
                    Utils.singletonCloseableIterator(InternalScanFileUtils.getAddFileStatus(file)),
                    ScanStateRow.getPhysicalDataReadSchema(state),
                    Optional.empty())
                .map(FileReadResult::getData);
        try (var rows = Utils.intoRows(Scan.transformPhysicalData(engine, state, file, data))) {
          rows.forEachRemaining(row -> values.add(row.getLong(0)));
        }
      }
    }
    return values;
  }
}
