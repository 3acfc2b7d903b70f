package io.kelpline.engine.schedule;

import com.google.common.base.Strings;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.identity.Landed;
import io.kelpline.engine.identity.Lineage;
import io.kelpline.engine.identity.RecordRules;
import io.kelpline.engine.read.Presence;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a file was renamed from, if its origin does not say. Equal files without origins of
 * their own share a {@link StoredFile#lastingOrigin} if they are of one second, so the store has to
 * say which of them has left its path. They do not wait for each other. For the scheduler's thread.
 */
final class Renames implements CommitListener {
  private static final int MOST_MISSED = 10_000;

  /**
   * A file that another may be.
   *
   * @param record null while it is in flight
   */
  record Former(String path, Instant completedAt, @Nullable FileRecord record) {}

  private record Question(String path, String origin) {}

  private final LedgerView ledger;
  private final FileStore store;
  private final long cleanedThrough;
  private final Instant rebuiltAt;
  private final Map<Claim, StoredFile> inFlight = new HashMap<>();
  private final SetMultimap<String, StoredFile> inFlightByOrigin = HashMultimap.create();

  // By lasting origin, the paths with a history at which a version was announced and then not
  // found.
  private final Map<String, String> missedAt =
      CacheBuilder.newBuilder().maximumSize(MOST_MISSED).<String, String>build().asMap();

  // These hold for one round, whose notices are all older than it.
  private final Map<String, List<Former>> equalFiles = new HashMap<>();
  private final Map<Question, Boolean> hasLeft = new HashMap<>();
  private final Set<Former> taken = new HashSet<>();

  /** Files loaded up to that table version were {@code cleanSource}'s to remove. */
  Renames(LedgerView ledger, FileStore store, long cleanedThrough, Instant rebuiltAt) {
    this.ledger = ledger;
    this.store = store;
    this.cleanedThrough = cleanedThrough;
    this.rebuiltAt = rebuiltAt;
  }

  /** From any thread. */
  @Override
  public void committed(List<Landed> files, Instant at) {
    for (Landed file : files) {
      if (file.record().sequence() > 0 && RecordRules.wasMissed(file.record())) {
        missedAt.put(file.record().origin(), file.record().path());
      }
    }
  }

  void beginRound() {
    equalFiles.clear();
    hasLeft.clear();
    taken.clear();
  }

  /** Notes a file that is read, until {@link #leave}. */
  void enter(Claim claim, StoredFile file) {
    if (!file.hasOwnOrigin()) {
      inFlight.put(claim, file);
      inFlightByOrigin.put(file.lastingOrigin(), file);
    }
  }

  void leave(Claim claim) {
    StoredFile file = inFlight.remove(claim);
    if (file != null) {
      inFlightByOrigin.remove(file.lastingOrigin(), file);
    }
  }

  Optional<Former> formerOf(StoredFile file) throws IOException {
    if (file.size() == 0 || cleanedThrough == Long.MAX_VALUE) {
      return Optional.empty();
    }
    Optional<Former> equal = file.hasOwnOrigin() ? Optional.empty() : equalThatHasLeft(file);
    return equal.or(() -> overwrittenBy(file));
  }

  /** What was loaded under a name that this file had for a moment. */
  private Optional<Former> overwrittenBy(StoredFile file) {
    return Optional.ofNullable(missedAt.isEmpty() ? null : missedAt.get(file.lastingOrigin()))
        .filter(path -> !path.equals(file.path()))
        .flatMap(ledger::latest)
        .filter(latest -> latest.version().equals(file.version()))
        .filter(latest -> file.mayHaveExistedAt(latest.times().completedAt()))
        .flatMap(latest -> Lineage.contentAt(ledger, latest))
        .filter(loaded -> !RecordRules.isStandIn(loaded))
        .map(loaded -> new Former(loaded.path(), loaded.times().completedAt(), loaded));
  }

  /** If several have, it prefers one that no other file has claimed, and a similar path. */
  private Optional<Former> equalThatHasLeft(StoredFile file) throws IOException {
    String origin = file.lastingOrigin();
    List<Former> candidates =
        equalFiles.computeIfAbsent(origin, first -> equalTo(file)).stream()
            .filter(other -> !other.path.equals(file.path()))
            .filter(other -> file.mayHaveExistedAt(other.completedAt))
            .filter(other -> hasLeft.getOrDefault(new Question(other.path, origin), true))
            .sorted(
                Comparator.comparing((Former other) -> taken.contains(other))
                    .thenComparingInt(other -> -similarity(other.path, file.path())))
            .toList();
    for (Former other : candidates) {
      var question = new Question(other.path, origin);
      if (hasLeft.containsKey(question) || Presence.mayHaveLeft(store, other.path, file)) {
        hasLeft.put(question, true);
        taken.add(other);
        return Optional.of(other);
      }
      hasLeft.put(question, false);
    }
    return Optional.empty();
  }

  private List<Former> equalTo(StoredFile file) {
    List<FileRecord> records = new ArrayList<>(ledger.holdersOf(file.lastingOrigin()));
    if (file.modifiedAt().isBefore(rebuiltAt)) {
      ledger.holdersOf(file.version()).stream()
          .filter(RecordRules::isStandIn)
          .filter(standIn -> !standIn.times().committedAt().isBefore(file.modifiedAt()))
          .forEach(records::add);
    }
    List<Former> all = new ArrayList<>();
    for (FileRecord record : records) {
      if (record.tableVersion() > cleanedThrough) {
        all.add(new Former(record.path(), record.times().completedAt(), record));
      }
    }
    for (StoredFile other : inFlightByOrigin.get(file.lastingOrigin())) {
      all.add(new Former(other.path(), other.changedAt(), null));
    }
    return all;
  }

  private static int similarity(String one, String other) {
    return Strings.commonPrefix(one, other).length() + Strings.commonSuffix(one, other).length();
  }
}
