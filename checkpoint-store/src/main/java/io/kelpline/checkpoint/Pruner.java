package io.kelpline.checkpoint;

import com.google.common.collect.Comparators;
import io.kelpline.core.options.Options;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Deletes what no start and no reader can need.
 *
 * <p>Its driver may be fenced, or freeze between any two calls. So it lists first, and goes on only
 * if no later epoch is claimed by then and the newest whole snapshot is its own. A successor claims
 * its epoch before it looks for snapshots: it will see that one, and refer only to files that stay.
 */
final class Pruner {
  private static final Duration LONGEST_WRITE = Duration.ofHours(1);

  private static final Duration LONGEST_COPY = Duration.ofMinutes(10);
  private static final long BYTES_COPIED_A_MILLI = 10_000;

  private final CheckpointStorage storage;
  private final int epoch;
  private final Optional<Duration> grace;
  private final Set<RecordId> damaged;

  Pruner(CheckpointStorage storage, int epoch, Set<RecordId> damaged, Options options) {
    this.storage = storage;
    this.epoch = epoch;
    this.damaged = damaged;
    grace = options.find(CheckpointOptions.GRACE_PERIOD);
  }

  /** Must not run beside an upload. Returns whether the grace period held anything back. */
  boolean prune() throws IOException {
    List<CheckpointStorage.Item> items = new ArrayList<>(storage.list(Layout.SNAPSHOTS));
    NavigableMap<RecordId, Instant> snapshots = new TreeMap<>();
    items.forEach(
        item ->
            Layout.positionOf(item.name()).ifPresent(id -> snapshots.put(id, item.modifiedAt())));
    Map<String, Long> stored = new HashMap<>();
    for (CheckpointStorage.Item item : storage.list(Layout.SST)) {
      stored.put(item.name(), item.size());
      items.add(item);
    }
    items.addAll(storage.list(Layout.JOURNAL));
    List<CheckpointStorage.Item> claims = storage.list(Layout.EPOCHS);
    items.addAll(claims);
    if (claims.stream()
        .flatMap(item -> Layout.linkOf(item.name()).stream())
        .anyMatch(claim -> claim.id().epoch() > epoch)) {
      return false;
    }

    Instant now = Instant.now();
    List<Manifest> kept = new ArrayList<>();
    RecordId floor = RecordId.NONE;
    for (Map.Entry<RecordId, Instant> snapshot : snapshots.descendingMap().entrySet()) {
      Optional<Manifest> whole = whole(snapshot.getKey(), stored);
      whole.ifPresent(kept::add);
      // Stop at a fallback, once a reader that began a grace period ago has its snapshot too.
      if (whole.isPresent()
          && kept.size() >= 2
          && !snapshot.getValue().plus(graceFor(whole.get())).isAfter(now)) {
        floor = snapshot.getKey();
        break;
      }
    }
    if (kept.isEmpty() || kept.get(0).position().epoch() != epoch) {
      return false;
    }
    Set<String> used =
        kept.stream()
            .flatMap(snapshot -> snapshot.ssts().stream())
            .map(Manifest.Sst::storedName)
            .collect(Collectors.toSet());
    // Manifests come first, so that none outlives its files.
    for (CheckpointStorage.Item item : items) {
      boolean abandoned =
          item.name().endsWith(CheckpointStorage.TEMPORARY)
              && item.modifiedAt().plus(LONGEST_WRITE).isBefore(now);
      if (abandoned || isObsolete(item.name(), floor, used)) {
        storage.delete(item.name());
      }
    }
    return kept.size() >= 2 && !floor.equals(kept.get(1).position());
  }

  /** A command that takes longer than this to copy it starts again, from a newer snapshot. */
  private Duration graceFor(Manifest snapshot) {
    long bytes = snapshot.ssts().stream().mapToLong(Manifest.Sst::size).sum();
    return grace.orElse(
        Comparators.min(LONGEST_COPY, Duration.ofMillis(bytes / BYTES_COPIED_A_MILLI)));
  }

  private boolean isObsolete(String name, RecordId floor, Set<String> used) {
    if (name.startsWith(Layout.JOURNAL)) {
      return Layout.linkOf(name).filter(link -> !link.id().isAfter(floor)).isPresent();
    }
    if (name.startsWith(Layout.EPOCHS)) {
      return Layout.linkOf(name).filter(link -> link.id().epoch() < floor.epoch()).isPresent();
    }
    return Layout.positionOf(name).filter(floor::isAfter).isPresent()
        || (!used.contains(name) && Layout.epochOf(name).filter(of -> of <= epoch).isPresent());
  }

  private Optional<Manifest> whole(RecordId position, Map<String, Long> stored) throws IOException {
    try {
      return damaged.contains(position)
          ? Optional.empty()
          : Optional.of(Manifest.read(storage, position).requireWhole(stored));
    } catch (DamagedCheckpointException e) {
      return Optional.empty();
    }
  }
}
