package io.kelpline.engine.commit;

import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.core.store.Location;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Which table and source a checkpoint belongs to. It is written before the first commit, so a
 * checkpoint without one holds nothing.
 */
record CheckpointOwner(int format, String tableId, List<String> filers, String root) {
  private static final int FORMAT = 1;
  private static final String NAME = "pipeline/identity.json";

  static CheckpointOwner of(String tableId, Location source) {
    return new CheckpointOwner(FORMAT, tableId, source.addresses(), source.path());
  }

  static Optional<CheckpointOwner> read(CheckpointStorage storage) throws IOException {
    return StoredJson.read(storage, NAME, FORMAT, CheckpointOwner.class);
  }

  void write(CheckpointStorage storage) throws IOException {
    StoredJson.write(storage, NAME, this);
  }

  Location source() {
    return Location.of(filers, root);
  }
}
