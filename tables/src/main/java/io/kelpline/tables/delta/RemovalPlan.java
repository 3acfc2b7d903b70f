package io.kelpline.tables.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.parquet.RowRemoval;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.unsafe.types.UTF8String;

/** Finds the data files whose statistics allow them to hold some loaded files' rows. */
final class RemovalPlan {
  private static final ObjectMapper JSON = new ObjectMapper();

  private RemovalPlan() {}

  static Map<LiveFile, RowRemoval> of(DeltaState table, Set<RowSet> unwanted) throws IOException {
    NavigableSet<UTF8String> paths = new TreeSet<>(UTF8String::binaryCompare);
    unwanted.forEach(rows -> paths.add(UTF8String.fromString(rows.path())));
    // One instance for all files, so that it is held and sent once.
    Set<RowSet> shared = new HashSet<>(unwanted);
    String column = table.layout().physicalName(OwnColumns.FILE_PATH);
    Map<LiveFile, RowRemoval> plan = new LinkedHashMap<>();
    table.forEachAction(
        /* withStats= */ true,
        add -> {
          if (mayHoldAny(JSON.readTree(add.getStatsJson().orElse("")), column, paths)) {
            var live = new DeltaFile(add, table.number());
            List<Long> deleted = Arrays.stream(table.deletedRows(live)).boxed().toList();
            plan.put(live, new RowRemoval(live.file(), shared, deleted));
          }
        });
    return plan;
  }

  private static boolean mayHoldAny(JsonNode stats, String column, NavigableSet<UTF8String> paths) {
    String min = stats.path("minValues").path(column).textValue();
    String max = stats.path("maxValues").path(column).textValue();
    if (min == null || max == null) {
      return !paths.isEmpty();
    }
    UTF8String first = paths.ceiling(UTF8String.fromString(min));
    return first != null && first.binaryCompare(UTF8String.fromString(max)) <= 0;
  }
}
