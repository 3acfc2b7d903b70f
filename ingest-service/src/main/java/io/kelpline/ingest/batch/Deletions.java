package io.kelpline.ingest.batch;

import com.google.common.collect.Streams;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.ingest.spec.IngestOptions;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Records that files are gone and, with {@code onDelete=remove}, that their rows must go too. */
public final class Deletions {
  private final LedgerView ledger;
  private final FileStore store;
  private final boolean removesRows;

  Deletions(LedgerView ledger, FileStore store, Options options) {
    this.ledger = ledger;
    this.store = store;
    removesRows = options.get(IngestOptions.ON_DELETE) == IngestOptions.OnDelete.REMOVE;
  }

  /** An empty source may be an unmounted volume, so nothing follows from what it lacks. */
  public static boolean isEmpty(FileStore store) throws IOException {
    try (FileStore.Listing root = store.list(store.source().path())) {
      return root.next() == null;
    }
  }

  void record(List<String> paths, Drafts drafts) throws IOException {
    List<FileRecord> gone = new ArrayList<>();
    for (String path : paths) {
      Optional<FileRecord> latest = ledger.latest(path).filter(record -> record.goneAt() == null);
      if (latest.isPresent() && Known.isGone(store, path)) {
        gone.add(latest.get());
      }
    }
    if (gone.isEmpty() || (removesRows && isEmpty(store))) {
      return;
    }
    Instant now = Instant.now();
    for (FileRecord latest : gone) {
      List<FileRecord> holders = removesRows ? holders(latest.path()) : List.of();
      if (holders.isEmpty()) {
        drafts.appends().amend(latest.withGoneAt(now));
      } else {
        holders.forEach(drafts.replacements()::removeRowsOf);
        drafts.replacements().amend(latest.withContent(null).withGoneAt(now));
      }
    }
  }

  private List<FileRecord> holders(String path) {
    try (var history = ledger.history(path)) {
      return Streams.stream(history).filter(record -> record.content() != null).toList();
    }
  }
}
