package io.kelpline.tables.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kelpline.checkpoint.RecordId;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds a commit that took the table back, so that it lacks rows which the ledger says it has. */
final class RestoreDetector {
  private static final ObjectMapper JSON = new ObjectMapper();

  private RestoreDetector() {}

  /** A RESTORE or REPLACE since Kelpline's last record, in words. Both keep transaction ids. */
  static Optional<String> since(DeltaLog log, DeltaState tip) throws IOException {
    if (tip.lastRecord().equals(RecordId.NONE)) {
      return Optional.empty();
    }
    Optional<String> rewind = Optional.empty();
    long restoredTo = Long.MAX_VALUE;
    for (long version = tip.number(); version >= 0; version--) {
      List<JsonNode> actions = head(log, version);
      if (actions.isEmpty()) {
        break;
      }
      for (JsonNode action : actions) {
        if (action.path("txn").path("appId").asText().equals(DeltaLog.APPLICATION)) {
          // Undoing only what others did afterwards loses nothing of ours.
          return restoredTo < version ? rewind : Optional.empty();
        }
        JsonNode info = action.path("commitInfo");
        String operation = info.path("operation").asText();
        if (operation.equals("RESTORE") || operation.contains("REPLACE TABLE")) {
          rewind = Optional.of("%s at version %d".formatted(operation, version));
          restoredTo =
              Math.min(restoredTo, info.path("operationParameters").path("version").asLong(-1));
        }
      }
    }
    return rewind;
  }

  /**
   * The first actions of a commit, where its description and transaction are; none if it is gone.
   */
  private static List<JsonNode> head(DeltaLog log, long version) throws IOException {
    List<JsonNode> actions = new ArrayList<>();
    try (InputStream in = log.fileSystem().open(log.commitFile(version))) {
      var lines = JSON.readerFor(JsonNode.class).<JsonNode>readValues(in);
      while (actions.size() < 4 && lines.hasNextValue()) {
        actions.add(lines.nextValue());
      }
    } catch (FileNotFoundException e) {
      // Cleaned up: nothing older can be known.
    }
    return actions;
  }
}
