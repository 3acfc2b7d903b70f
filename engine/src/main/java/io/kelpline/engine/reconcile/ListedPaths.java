package io.kelpline.engine.reconcile;

import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoredFile;
import java.io.IOException;
import java.util.Optional;
import java.util.UUID;

/** Remembers, in bounded memory, which of the ledger's paths a listing showed. */
public final class ListedPaths {
  // About 110 MB. Past that, a deleted file may pass for a listed one, and the next scan finds it.
  private static final long MOST_REMEMBERED = 20_000_000;

  /** Sees latest records until it returns false. */
  public interface Visitor {
    boolean visit(FileRecord latest) throws IOException;
  }

  private final LedgerView ledger;
  private final String salt = UUID.randomUUID().toString();
  private final BloomFilter<CharSequence> listed;

  public ListedPaths(LedgerView ledger) {
    this.ledger = ledger;
    long expected = Math.min(MOST_REMEMBERED, ledger.approximateRecords() * 5 / 4 + 10_000);
    listed = BloomFilter.create(Funnels.unencodedCharsFunnel(), expected, 1e-9);
  }

  /** Notes a listed file, and gives the latest record of its path. */
  public Optional<FileRecord> add(StoredFile file) {
    Optional<FileRecord> latest = ledger.latest(file.path());
    latest.ifPresent(record -> listed.put(salt + record.path()));
    return latest;
  }

  /** Visits the paths in a source that were not listed. Only a lookup can tell that one is gone. */
  public void forEachOther(Location source, Visitor visitor) throws IOException {
    try (var records = ledger.latestUnder(source.prefix(), "")) {
      boolean more = true;
      while (more && records.hasNext()) {
        FileRecord latest = records.next();
        more = listed.mightContain(salt + latest.path()) || visitor.visit(latest);
      }
    }
  }
}
