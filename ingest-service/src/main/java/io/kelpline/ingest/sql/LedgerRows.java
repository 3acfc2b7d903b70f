package io.kelpline.ingest.sql;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The ledger as a dataset. */
public final class LedgerRows {
  private LedgerRows() {}

  /** Rows made from each of a ledger's records, for SQL. They go through a file, not the heap. */
  public static Dataset<Row> of(
      SparkSession spark,
      LedgerView ledger,
      Path file,
      String columns,
      Function<FileRecord, List<ObjectNode>> rows)
      throws IOException {
    try (var records = ledger.all();
        var out = Files.newBufferedWriter(file)) {
      while (records.hasNext()) {
        for (ObjectNode row : rows.apply(records.next())) {
          out.write(row.toString());
          out.write('\n');
        }
      }
    }
    return spark.read().schema(columns).json("file:" + file);
  }
}
