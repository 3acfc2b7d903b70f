package io.kelpline.cli.service;

import static java.util.Objects.requireNonNull;

import io.kelpline.core.KelplineException;
import io.kelpline.core.store.FileStore;
import io.kelpline.engine.spec.PipelineSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Checks that fail in a moment, before anything heavy starts or anything is written. */
public final class Preflight {
  private Preflight() {}

  public static void source(FileStore store) throws IOException {
    store.check();
    try (FileStore.Listing log = store.list(store.source().prefix() + "_delta_log")) {
      if (log.next() != null) {
        throw new KelplineException(
            "SOURCE %s is a Delta table, whose files include rows that it has deleted. Read it with Delta's own streaming source."
                .formatted(store.source()));
      }
    }
  }

  /**
   * Refuses a local folder that could never be written, which would look like an endless outage.
   */
  public static void writable(PipelineSpec spec) {
    if (spec.table().isLocal()) {
      writable("the table", spec.table().path());
    }
    if (spec.checkpoint().isLocal()) {
      writable("the checkpoint", spec.checkpoint().path());
    }
  }

  private static void writable(String role, String folder) {
    Path existing = Path.of(folder);
    while (!Files.exists(existing)) {
      existing = requireNonNull(existing.getParent());
    }
    if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
      throw new KelplineException(
          "Cannot keep %s at %s: %s is %s. Choose another folder."
              .formatted(
                  role, folder, existing, Files.isDirectory(existing) ? "not writable" : "a file"));
    }
  }
}
