package io.kelpline.engine.operate;

import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.Status;
import io.kelpline.core.options.Glob;
import io.kelpline.engine.commit.StoredJson;
import io.kelpline.engine.identity.Lineage;
import io.kelpline.engine.identity.RecordRules;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An operator's wish, left as a file in the checkpoint for the driver. Doing it twice does no harm.
 *
 * @param path a glob for the end of a file's path; null for all files
 * @param since in epoch milliseconds: only files committed from then on
 */
public record Request(int format, Kind kind, @Nullable String path, long since) {
  private static final int FORMAT = 1;
  private static final String FOLDER = "requests";

  /** What is asked. */
  public enum Kind {
    RETRY,
    RELOAD
  }

  public static Request of(Kind kind, @Nullable String path, Instant since) {
    return new Request(FORMAT, kind, path, since.toEpochMilli());
  }

  public void submit(CheckpointStorage storage) throws IOException {
    StoredJson.write(
        storage,
        FOLDER + "/" + Instant.now().toEpochMilli() + "-" + UUID.randomUUID() + ".json",
        this);
  }

  /** The names of the requests that wait, oldest first. */
  public static List<String> waiting(CheckpointStorage storage) throws IOException {
    return storage.list(FOLDER).stream()
        .map(CheckpointStorage.Item::name)
        .filter(name -> name.endsWith(".json"))
        .sorted()
        .toList();
  }

  static Optional<Request> read(CheckpointStorage storage, String name) throws IOException {
    return StoredJson.read(storage, name, FORMAT, Request.class);
  }

  /** Which paths' latest records it is for. */
  public Predicate<FileRecord> selection(LedgerView ledger) {
    Predicate<String> wanted = path == null ? any -> true : Glob.pathsEndingWith(path);
    return latest ->
        latest.goneAt() == null
            && latest.times().committedAt().toEpochMilli() >= since
            && wanted.test(latest.path())
            && hasItsStatus(ledger, latest);
  }

  private boolean hasItsStatus(LedgerView ledger, FileRecord latest) {
    if (kind == Kind.RELOAD) {
      // The latest record may be that of a reload that failed.
      return Lineage.contentAt(ledger, latest)
          .filter(loaded -> loaded.version().equals(latest.version()))
          .isPresent();
    }
    // Files that were left out on purpose are taken only by name.
    return isWorthARetry(latest) || (path != null && latest.status() == Status.SKIPPED);
  }

  /** Whether a file failed, or was skipped without the user's asking. */
  public static boolean isWorthARetry(FileRecord latest) {
    return latest.status() == Status.FAILED
        || (latest.status() == Status.SKIPPED && !RecordRules.hasCause(latest, Cause.LEFT_OUT));
  }
}
