package io.kelpline.checkpoint;

import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the newest snapshot from which the journal leads to the committed record. */
final class SnapshotChoice {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotChoice.class);

  /** Uses a snapshot, or refuses it with a {@link DamagedCheckpointException}. */
  interface Attempt<T> {
    T from(Manifest snapshot) throws IOException;
  }

  private final CheckpointStorage storage;
  private final Chain chain;
  private final Map<RecordId, String> refused = new LinkedHashMap<>();

  SnapshotChoice(CheckpointStorage storage, Chain chain) {
    this.storage = storage;
    this.chain = chain;
  }

  <T> T fromNewestSnapshot(Attempt<T> attempt) throws IOException {
    List<RecordId> candidates =
        storage.list(Layout.SNAPSHOTS).stream()
            .flatMap(item -> Layout.positionOf(item.name()).stream())
            .filter(chain::passes)
            .sorted(Comparator.reverseOrder())
            .toList();
    Map<String, Long> stored = Layout.sstSizes(storage);
    for (RecordId position : candidates) {
      try {
        return attempt.from(Manifest.read(storage, position).requireWhole(stored));
      } catch (DamagedCheckpointException e) {
        String problem = "Snapshot %s is damaged: %s".formatted(position, e.getMessage());
        LOG.warn("{} Looking for an older one.", problem);
        refused.put(position, problem);
      }
    }
    if (chain.start().equals(RecordId.NONE)) {
      return attempt.from(Manifest.EMPTY);
    }
    String gap =
        "Journal record %s is missing, and no whole snapshot covers it.".formatted(chain.start());
    throw new DamagedCheckpointException(
        Stream.concat(refused.values().stream(), Stream.of(gap)).collect(Collectors.joining(" ")));
  }

  /** The snapshots that were found damaged. */
  Set<RecordId> refused() {
    return Set.copyOf(refused.keySet());
  }
}
