package io.kelpline.tables.parquet;

import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.internal.column.columnindex.BinaryTruncator;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The statistics of one page of a {@link FlatColumn} after another. */
final class PageBounds {
  private static final int LONGEST = 1024;

  private final PrimitiveType type;
  private Statistics<?> statistics;
  // Spark orders text as Parquet does, but compares by words and not by bytes.
  private @Nullable UTF8String least;
  private @Nullable UTF8String greatest;

  PageBounds(PrimitiveType type) {
    this.type = type;
    statistics = Statistics.createStats(type);
  }

  void add(Object value) {
    if (value instanceof UTF8String text) {
      if (least == null || text.binaryCompare(least) < 0) {
        least = text;
      }
      if (greatest == null || text.binaryCompare(greatest) > 0) {
        greatest = text;
      }
    } else if (value instanceof Long whole) {
      statistics.updateStats(whole.longValue());
    } else if (value instanceof Double number) {
      statistics.updateStats(number.doubleValue());
    } else {
      statistics.updateStats(((Integer) value).intValue());
    }
  }

  /** Ends the page. */
  Statistics<?> take(int nulls) {
    Statistics<?> page = statistics;
    page.incrementNumNulls(nulls);
    if (least != null && greatest != null) {
      // The file's writer keeps every row group's bounds until the file ends.
      BinaryTruncator cut = BinaryTruncator.getTruncator(type);
      page.updateStats(
          own(cut.truncateMin(Binary.fromConstantByteArray(least.getBytes()), LONGEST)));
      page.updateStats(
          own(cut.truncateMax(Binary.fromConstantByteArray(greatest.getBytes()), LONGEST)));
    }
    statistics = Statistics.createStats(type);
    least = null;
    greatest = null;
    return page;
  }

  private static Binary own(Binary slice) {
    return Binary.fromConstantByteArray(slice.getBytes());
  }
}
