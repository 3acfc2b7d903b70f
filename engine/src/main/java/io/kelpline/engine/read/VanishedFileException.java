package io.kelpline.engine.read;

import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import java.io.FileNotFoundException;
import java.io.IOException;

/**
 * A file of a table's version is gone. Another engine may have replaced and deleted it since, so
 * only work on a newer version can succeed.
 */
public final class VanishedFileException extends KelplineException {

  private VanishedFileException(FileNotFoundException cause) {
    super(Outages.describe(cause), cause);
  }

  /** Ends the work at a missing file, which would otherwise be tried again as it is. */
  public static <T> T endingIt(Outages.Call<T> work) throws IOException {
    try {
      return work.call();
    } catch (FileNotFoundException e) {
      throw new VanishedFileException(e);
    }
  }

  /** As an outage, which upkeep ends when it notices the other engine's commit. */
  public void awaitVersionAfter(TableState failed, TableSink table, Outages outages) {
    outages.run(
        "read the table",
        table.location(),
        () -> {
          if (table.current().isSameVersionAs(failed)) {
            throw new FileNotFoundException(getMessage());
          }
        });
  }
}
