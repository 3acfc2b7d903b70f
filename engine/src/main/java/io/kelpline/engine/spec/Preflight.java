package io.kelpline.engine.spec;

import static java.util.Objects.requireNonNull;

import io.kelpline.core.KelplineException;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.GlobAsSource;
import io.kelpline.core.store.Location;
import io.kelpline.filer.FilerStore;
import io.kelpline.tables.TableFolders;
import io.kelpline.tables.TableOptions.TableFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Checks that fail in a moment, before anything heavy starts or anything is written. */
public final class Preflight {
  private Preflight() {}

  public static void source(FileStore store) throws IOException {
    store.check();
    Optional<TableFormat> format = TableFolders.formatIn(store);
    if (format.isPresent()) {
      throw new KelplineException(
          "SOURCE %s is %s, whose files include rows that it has deleted. Read it with that format's own streaming source."
              .formatted(store.source(), format.get().aTable()));
    }
  }

  /** A filer's folder need not exist yet, so a glob in its place would be waited for in vain. */
  public static void noGlob(Location source, Options options) throws IOException {
    if (!source.isLocal()) {
      GlobAsSource.refuse(source, path -> isOnFiler(source.withPath(path), options));
    }
  }

  // A folder that does not exist lists as empty, so only its parent can tell.
  private static boolean isOnFiler(Location folder, Options options) throws IOException {
    try (FileStore store = new FilerStore(folder.parent(), options);
        FileStore.Listing beside = store.list(store.source().path())) {
      for (Entry entry = beside.next(); entry != null; entry = beside.next()) {
        if (entry.path().equals(folder.path())) {
          return true;
        }
      }
      return false;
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
