package io.kelpline.engine.operate;

import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.checkpoint.DamagedCheckpointException;
import io.kelpline.core.store.VersionGoneException;
import io.kelpline.engine.commit.StoredJson;
import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/**
 * A driver's sign of life in the checkpoint, by which a command knows not to take the table from
 * it. Each epoch has its own, so a driver that has won one and is still starting never looks
 * stopped, and a fenced one cannot speak for its successor.
 */
public final class DriverMark {
  private static final int FORMAT = 1;
  private static final String FOLDER = "drivers";

  /**
   * What a mark says.
   *
   * @param acknowledgements rises for as long as requests wait and the driver lives
   */
  public record State(int format, long acknowledgements, boolean stopped) {}

  private final CheckpointStorage storage;
  private final String name;
  private long acknowledgements;
  private boolean stopped;

  private DriverMark(CheckpointStorage storage, int epoch) {
    this.storage = storage;
    name = name(epoch);
  }

  private static String name(int epoch) {
    return String.format(Locale.ROOT, "%s/%010d.json", FOLDER, epoch);
  }

  /** For the driver that has won this epoch. */
  public static DriverMark set(CheckpointStorage storage, int epoch) throws IOException {
    var mark = new DriverMark(storage, epoch);
    mark.write();
    for (CheckpointStorage.Item older : storage.list(FOLDER)) {
      if (older.name().compareTo(mark.name) < 0) {
        storage.delete(older.name());
      }
    }
    return mark;
  }

  /** For a driver that ends before it has an engine, and so a mark. */
  public static void stopEarly(CheckpointStorage storage, int epoch) {
    new DriverMark(storage, epoch).stop();
  }

  /** Empty if that epoch's driver has left none that can be read. */
  public static Optional<State> read(CheckpointStorage storage, int epoch) throws IOException {
    try {
      return StoredJson.read(storage, name(epoch), FORMAT, State.class);
    } catch (VersionGoneException e) {
      // Its driver has just written it again.
      return read(storage, epoch);
    } catch (DamagedCheckpointException e) {
      return Optional.empty();
    }
  }

  /** Shows that the driver lives, if any request waits, and says whether one does. */
  public boolean acknowledge() throws IOException {
    if (Request.waiting(storage).isEmpty()) {
      return false;
    }
    write();
    return true;
  }

  /** Once the driver will commit no more. It tries once. */
  public synchronized void stop() {
    stopped = true;
    try {
      write();
    } catch (IOException e) {
      LoggerFactory.getLogger(DriverMark.class)
          .debug("A command will wait a while for this driver", e);
    }
  }

  private synchronized void write() throws IOException {
    StoredJson.write(storage, name, new State(FORMAT, acknowledgements++, stopped));
  }
}
