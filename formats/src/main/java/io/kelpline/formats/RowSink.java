package io.kelpline.formats;

import io.kelpline.columns.RowBatch;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Takes a file's rows. What it throws reaches the reader's caller unchanged. */
@FunctionalInterface
public interface RowSink {
  /**
   * Takes one row.
   *
   * @param row Catalyst's internal values by position in the table's schema, in a fresh array. Of
   *     {@link OwnColumns}, only the rescued data is filled.
   */
  void accept(@Nullable Object[] row) throws IOException;

  /**
   * Takes rows in the table's schema, all of whose fields are taken for nullable. It may change the
   * batch, which is cleared afterwards.
   */
  default void acceptAll(RowBatch batch) throws IOException {
    batch.forEachRow(this::accept);
  }

  /**
   * Hears that the reader is getting on, while it gives no rows and may fetch no bytes: when it
   * only looks for new columns, skips records, or reads a local copy.
   */
  default void progressed() throws IOException {}
}
