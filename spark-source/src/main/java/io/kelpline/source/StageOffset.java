package io.kelpline.source;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kelpline.core.KelplineException;
import java.util.BitSet;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.jspecify.annotations.Nullable;

/** How far a query has come in its stage. Spark compares and stores its {@link #json} alone. */
final class StageOffset extends Offset {
  static final StageOffset START = new StageOffset("", 0, null);

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int FORMAT = 1;

  final String stage;
  final long version;

  /**
   * At a batch's end: the output's columns that the batch uses, or null for all. Spark gives a
   * stream nothing but offsets to plan by.
   */
  final @Nullable BitSet columns;

  StageOffset(String stage, long version, @Nullable BitSet columns) {
    this.stage = stage;
    this.version = version;
    this.columns = columns;
  }

  static StageOffset parse(String text) {
    JsonNode json;
    try {
      json = JSON.readTree(text);
    } catch (JsonProcessingException e) {
      json = JSON.missingNode();
    }
    if (!json.path("kelpline").isInt()) {
      throw new KelplineException(
          "This checkpoint was written by another kind of source, and Kelpline cannot tell from it which files were read. Give the query a new checkpointLocation, with includeExistingFiles=false if the old query had read them all.");
    }
    if (json.path("kelpline").intValue() > FORMAT) {
      throw new KelplineException(
          "This checkpoint was written by a later Kelpline: upgrade this one.");
    }
    return new StageOffset(json.path("stage").asText(), json.path("version").asLong(), null);
  }

  StageOffset reading(BitSet some) {
    return new StageOffset(stage, version, some);
  }

  @Override
  public String json() {
    return JSON.createObjectNode()
        .put("kelpline", FORMAT)
        .put("stage", stage)
        .put("version", version)
        .toString();
  }
}
