package io.kelpline.engine.commit;

import io.kelpline.core.Outages;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.formats.Schemas;
import io.kelpline.notifier.PathFilter;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks through SOURCE, nearest folders first, for the columns that folders' names give. */
final class SourceFolders {
  private static final Logger LOG = LoggerFactory.getLogger(SourceFolders.class);

  // A mistyped name is nowhere, and must not cost a listing of a huge source.
  private static final int MOST_STEPS = 100_000;
  private static final int STEPS_PER_LISTING = 100;

  private SourceFolders() {}

  /** Takes out of {@code columns} those for which it finds a {@code key=value} folder. */
  static void removeFound(PipelineSpec spec, List<String> columns) {
    PathFilter filter = spec.filter();
    Deque<String> folders = new ArrayDeque<>(List.of(spec.source().path()));
    int steps = 0;
    try (FileStore store = spec.openStore()) {
      while (!folders.isEmpty() && !columns.isEmpty() && steps < MOST_STEPS) {
        steps += STEPS_PER_LISTING;
        try (FileStore.Listing listing = store.list(folders.remove())) {
          Entry entry;
          while (!columns.isEmpty() && steps++ < MOST_STEPS && (entry = listing.next()) != null) {
            if (entry instanceof Entry.Folder && filter.enters(entry.path())) {
              String relative = spec.source().relative(entry.path());
              columns.removeIf(column -> Schemas.folderGives(relative, column));
              folders.add(entry.path());
            }
          }
        } catch (IOException e) {
          LOG.warn("Cannot look for partition folders: {}", Outages.describe(e));
          return;
        }
      }
    }
  }
}
