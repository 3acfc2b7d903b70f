package io.kelpline.engine.schedule;

import com.google.common.base.Strings;
import com.google.common.collect.Comparators;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.pending.PendingFile;
import io.kelpline.core.pending.PendingFile.Awaited;
import io.kelpline.core.store.StoredFile;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The files that the scheduler has been told of, and that have not landed. For any thread. */
public final class WaitingFiles {
  private record Waiting(Instant since, StoredFile file) {}

  private final Map<Claim, Waiting> all = new ConcurrentHashMap<>();

  void add(Claim claim, Notice.File notice) {
    all.merge(
        claim,
        new Waiting(notice.publishedAt(), notice.file()),
        (first, next) -> new Waiting(Comparators.min(first.since, next.since), next.file));
  }

  void remove(Claim claim) {
    all.remove(claim);
  }

  /** Each with what it waits for, which goes by where its claim is. */
  Stream<PendingFile> pending(Map<Claim, String> putOff, Set<Claim> parked, Set<Claim> inFlight) {
    return all.entrySet().stream()
        .map(
            each -> {
              Claim claim = each.getKey();
              var file = PendingFile.of(each.getValue().file, Awaited.TURN, each.getValue().since);
              if (putOff.containsKey(claim)) {
                return file.awaiting(Awaited.STORE, Strings.emptyToNull(putOff.get(claim)));
              }
              if (parked.contains(claim)) {
                return file.awaiting(Awaited.REST_OF_FOLDER, null);
              }
              return inFlight.contains(claim) ? file.awaiting(Awaited.COMMIT, null) : file;
            });
  }

  /** When the oldest was announced. */
  public Optional<Instant> oldest() {
    return all.values().stream().map(Waiting::since).min(Comparator.naturalOrder());
  }

  public int count() {
    return all.size();
  }

  public long bytes() {
    return all.values().stream().mapToLong(each -> each.file.size()).sum();
  }
}
