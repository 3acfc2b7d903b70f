package io.kelpline.engine.schedule;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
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

  private record Entry(Likeness likeness, String shape) {}

  private final LedgerView ledger;
  private final FileStore store;
  private final long cleanedThrough;
  private final Map<Object, Entry> inFlight = new HashMap<>();
  private final Map<Likeness, Multiset<String>> shapesInFlight = new HashMap<>();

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
    var entry =
        new Entry(Likeness.of(file.path(), file.size(), digest), Likeness.shape(file.path()));
    Multiset<String> shapes =
        shapesInFlight.computeIfAbsent(entry.likeness, first -> HashMultiset.create(1));
    if (shapes.size() > shapes.count(entry.shape)) {
      return false;
    }
    shapes.add(entry.shape);
    inFlight.put(owner, entry);
    return true;
  }

  synchronized void leave(Object owner) {
    Entry entry = inFlight.remove(owner);
    if (entry != null) {
      Multiset<String> shapes = requireNonNull(shapesInFlight.get(entry.likeness));
      shapes.remove(entry.shape);
      if (shapes.isEmpty()) {
        shapesInFlight.remove(entry.likeness);
      }
    }
  }

  /** A file's twins in the ledger. Those with most of its path come first. */
  List<FileRecord> of(StoredFile file, long digest) {
    if (cleanedThrough == Long.MAX_VALUE) {
      return List.of();
    }
    return ledger.twinsOf(file.path(), file.size(), digest, MOST_LISTED).stream()
        .filter(twin -> twin.tableVersion() > cleanedThrough)
        .sorted(
            Comparator.comparing(twin -> -Strings.commonSuffix(twin.path(), file.path()).length()))
        .toList();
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
