package io.kelpline.engine.operate;

import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.checkpoint.DamagedCheckpointException;
import io.kelpline.core.KelplineException;
import io.kelpline.core.UsageException;
import io.kelpline.engine.commit.StoredJson;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What a driver notes beside a request: when it first began it, and why it could not be done. A
 * request that has gone without an error was done.
 */
public final class RequestNotes {
  private static final int FORMAT = 1;
  private static final String BEGUN = ".begun";
  private static final String ERROR = ".error";
  private static final Duration ERRORS_KEPT = Duration.ofDays(1);

  record Begun(int format, long at) {}

  record Failure(int format, String message, boolean usage) {}

  private final CheckpointStorage storage;

  public RequestNotes(CheckpointStorage storage) {
    this.storage = storage;
  }

  /** When the request was first begun, by this driver or an earlier one. */
  Instant begin(String request) throws IOException {
    try {
      Optional<Begun> earlier = StoredJson.read(storage, request + BEGUN, FORMAT, Begun.class);
      if (earlier.isPresent()) {
        // From a driver that died between writing it and removing the request.
        storage.delete(request + ERROR);
        return Instant.ofEpochMilli(earlier.get().at());
      }
    } catch (DamagedCheckpointException e) {
      throw new DamagedCheckpointException("it is not known when " + request + " was begun", e);
    }
    var now = new Begun(FORMAT, Instant.now().toEpochMilli());
    StoredJson.write(storage, request + BEGUN, now);
    return Instant.ofEpochMilli(now.at());
  }

  void fail(String request, String message, boolean usage) throws IOException {
    StoredJson.write(storage, request + ERROR, new Failure(FORMAT, message, usage));
  }

  /** Removes a request, and the notes that nobody will read. */
  void end(String request) throws IOException {
    storage.delete(request);
    List<CheckpointStorage.Item> items = storage.list(Request.FOLDER);
    List<String> waiting = Request.waiting(storage);
    Instant uncollected = Instant.now().minus(ERRORS_KEPT);
    for (CheckpointStorage.Item item : items) {
      String name = item.name();
      if ((name.endsWith(BEGUN) && waiting.stream().noneMatch(name::startsWith))
          || (name.endsWith(ERROR) && item.modifiedAt().isBefore(uncollected))) {
        storage.delete(name);
      }
    }
  }

  /** For the command, once its request has gone: takes the error, if there was one. */
  public Optional<KelplineException> collectError(String request) throws IOException {
    Optional<Failure> failure = StoredJson.read(storage, request + ERROR, FORMAT, Failure.class);
    if (failure.isPresent()) {
      storage.delete(request + ERROR);
    }
    return failure.map(
        it -> it.usage() ? new UsageException(it.message()) : new KelplineException(it.message()));
  }
}
