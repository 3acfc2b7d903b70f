package io.kelpline.engine.schedule;

import com.google.common.base.Strings;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.Likeness;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.identity.Deliveries;
import io.kelpline.engine.identity.Lineage;
import io.kelpline.engine.read.Presence;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the files that a new one may be a move or a copy of: those in the ledger, and those that
 * have been read and are not committed yet. See {@link LedgerView#twinsOf}.
 */
final class Twins {
  private static final int MOST_LISTED = 256;
  private static final int MOST_LOOKED_UP = 8;

  /** Files in flight that are alike, and whose paths differ only in digits. */
  private record Alike(String shape, int count) {}

  private final LedgerView ledger;
  private final FileStore store;
  private final long cleanedThrough;
  private final Map<Object, Likeness> inFlight = new HashMap<>();
  private final Map<Likeness, Alike> alikeInFlight = new HashMap<>();

  /**
   * Files loaded up to that table version were {@code cleanSource}'s to remove, and do not count.
   */
  Twins(LedgerView ledger, FileStore store, long cleanedThrough) {
    this.ledger = ledger;
    this.store = store;
    this.cleanedThrough = cleanedThrough;
  }

  /**
   * Notes a file until {@link #leave}, unless a twin is in flight. Ask the ledger only after it.
   */
  synchronized boolean enter(Object owner, StoredFile file, long digest) {
    leave(owner);
    Likeness likeness = Likeness.of(file.path(), file.size(), digest);
    String shape = Likeness.shape(file.path());
    Alike others = alikeInFlight.get(likeness);
    if (others != null && !others.shape.equals(shape)) {
      return false;
    }
    alikeInFlight.put(likeness, new Alike(shape, others == null ? 1 : others.count + 1));
    inFlight.put(owner, likeness);
    return true;
  }

  synchronized void leave(Object owner) {
    Likeness likeness = inFlight.remove(owner);
    if (likeness != null) {
      alikeInFlight.computeIfPresent(
          likeness, (same, all) -> all.count == 1 ? null : new Alike(all.shape, all.count - 1));
    }
  }

  /** A file's twins in the ledger. Those with most of its path come first. */
  List<FileRecord> of(StoredFile file, long digest) {
    return file.size() == 0 ? List.of() : of(file.path(), file.size(), digest);
  }

  private List<FileRecord> of(String path, long size, long digest) {
    if (cleanedThrough == Long.MAX_VALUE) {
      return List.of();
    }
    List<FileRecord> all = ledger.twinsOf(path, size, digest, MOST_LISTED);
    return all.isEmpty()
        ? all
        : all.stream()
            .filter(twin -> twin.tableVersion() > cleanedThrough)
            .sorted(Comparator.comparing(twin -> -Strings.commonSuffix(twin.path(), path).length()))
            .toList();
  }

  /** Rows that a rebuilt ledger found in the table, under a path that this file may come from. */
  Optional<FileRecord> standInLike(StoredFile file) throws IOException {
    int lookups = 0;
    for (FileRecord standIn : of(file.path(), 0, 0)) {
      if (lookups++ == MOST_LOOKED_UP
          || Presence.ofVersion(store, standIn.path(), standIn.version())
              .filter(other -> other.size() != file.size())
              .isEmpty()) {
        return Optional.of(standIn);
      }
    }
    return Optional.empty();
  }

  /** One that has gone from its path, and so has moved. */
  Optional<FileRecord> gone(List<FileRecord> twins) throws IOException {
    int lookups = 0;
    for (FileRecord twin : twins) {
      if ((hasLeft(twin) || (lookups++ < MOST_LOOKED_UP && Presence.isGone(store, twin.path())))
          // Settling a held version there may have to take the twin's rows out.
          && Deliveries.at(ledger, twin.path()).held().isEmpty()) {
        return Optional.of(twin);
      }
    }
    return Optional.empty();
  }

  /** Whether the ledger knows that it was deleted, or that other content has its name. */
  boolean hasLeft(FileRecord twin) {
    return ledger
        .latest(twin.path())
        .filter(latest -> latest.goneAt() == null)
        .flatMap(latest -> Lineage.contentAt(ledger, latest))
        .filter(content -> content.sequence() == twin.sequence())
        .isEmpty();
  }
}
