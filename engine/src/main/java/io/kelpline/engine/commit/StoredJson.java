package io.kelpline.engine.commit;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.checkpoint.DamagedCheckpointException;
import io.kelpline.core.KelplineException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Optional;

/** The checkpoint's small JSON files, each of which has a {@code format}. */
public final class StoredJson {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES);

  private StoredJson() {}

  public static void write(CheckpointStorage storage, String name, Record value)
      throws IOException {
    storage.write(name, JSON.writeValueAsBytes(value));
  }

  /** Empty if there is no such file. */
  public static <T> Optional<T> read(
      CheckpointStorage storage, String name, int format, Class<T> type) throws IOException {
    try {
      JsonNode json = JSON.readTree(storage.read(name));
      if (json.path("format").asInt() > format) {
        throw new KelplineException(
            "The checkpoint's %s was written by a later Kelpline: upgrade this one."
                .formatted(name));
      }
      if (json.isObject()) {
        return Optional.of(JSON.treeToValue(json, type));
      }
    } catch (NoSuchFileException | FileNotFoundException e) {
      return Optional.empty();
    } catch (JsonProcessingException e) {
      // Reported below.
    }
    throw new DamagedCheckpointException(name + " is not what Kelpline wrote");
  }
}
