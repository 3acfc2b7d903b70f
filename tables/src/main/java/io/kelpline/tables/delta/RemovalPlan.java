package io.kelpline.tables.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.parquet.RowRemoval;
import io.kelpline.tables.versioned.WantedRows;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Finds the data files whose statistics allow them to hold some loaded files' rows. */
final class RemovalPlan {
  private static final ObjectMapper JSON = new ObjectMapper();

  private RemovalPlan() {}

  static Map<LiveFile, RowRemoval> of(DeltaState table, Set<RowSet> unwanted) throws IOException {
    var wanted = new WantedRows(unwanted);
    String column = table.layout().physicalName(OwnColumns.FILE_PATH);
    Map<LiveFile, RowRemoval> plan = new LinkedHashMap<>();
    table.forEachAction(
        /* withStats= */ true,
        add -> {
          JsonNode stats = JSON.readTree(add.getStatsJson().orElse(""));
          if (wanted.mayLieBetween(
              stats.path("minValues").path(column).textValue(),
              stats.path("maxValues").path(column).textValue())) {
            var live = new DeltaFile(add, table.number());
            plan.put(live, wanted.removalFrom(table.rowsOf(live)));
          }
        });
    return plan;
  }
}
