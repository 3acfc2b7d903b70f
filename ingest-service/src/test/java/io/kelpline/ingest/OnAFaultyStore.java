package io.kelpline.ingest;

import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A rig whose reads can be held at a gate, which opens when the test ends. */
abstract class OnAFaultyStore {
  /** Makes a JSON file large. */
  static final String PADDING = " ".repeat(5 << 20);

  @TempDir Path folder;
  final FaultyStore store = new FaultyStore();
  final CompletableFuture<Void> gate = new CompletableFuture<>();
  Rig rig;

  @BeforeEach
  void makeRig() {
    rig = Rig.inFolder(folder);
    rig.storeFaults = store;
  }

  @AfterEach
  void openTheGate() {
    gate.complete(null);
  }
}
