package io.kelpline.engine.commit;

import com.google.common.collect.Maps;
import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.checkpoint.DamagedCheckpointException;
import java.io.IOException;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * When an operator last changed each column's values. Rows that were loaded before then may no
 * longer be what their file says. Commands write it too, so it is a file of its own.
 */
public final class EditedColumns {
  private static final Logger LOG = LoggerFactory.getLogger(EditedColumns.class);
  private static final int FORMAT = 1;
  private static final String NAME = "pipeline/edited.json";

  record Json(int format, Map<String, Long> columns) {}

  private EditedColumns() {}

  /**
   * Call it before a change, which a kill may follow, and after it, for rows that came meanwhile.
   */
  public static void note(CheckpointStorage storage, Collection<String> columns)
      throws IOException {
    if (!columns.isEmpty()) {
      Map<String, Long> all = new TreeMap<>();
      read(storage).forEach((column, at) -> all.put(column, at.toEpochMilli()));
      columns.forEach(column -> all.put(column, Instant.now().toEpochMilli()));
      StoredJson.write(storage, NAME, new Json(FORMAT, all));
    }
  }

  /** By dotted path. */
  public static Map<String, Instant> read(CheckpointStorage storage) throws IOException {
    Map<String, Instant> edited = new TreeMap<>();
    try {
      StoredJson.read(storage, NAME, FORMAT, Json.class)
          .map(Json::columns)
          .ifPresent(
              columns ->
                  Maps.filterValues(columns, Objects::nonNull)
                      .forEach((column, at) -> edited.put(column, Instant.ofEpochMilli(at))));
    } catch (DamagedCheckpointException e) {
      LOG.warn(
          "The checkpoint's {} is damaged, so no column counts as edited. Restore it or delete it.",
          NAME);
    }
    return edited;
  }
}
