package io.kelpline.tables.parquet;

import io.kelpline.columns.PlainValues;
import java.util.Arrays;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.internal.column.columnindex.BinaryTruncator;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** The statistics of one page of a column after another, from its {@link PlainValues}. */
final class PageBounds {
  private static final int LONGEST = 1024;

  private final PrimitiveType type;
  private final PrimitiveTypeName physical;

  // Its bounds would be whole files' contents, kept until the data file ends.
  private final boolean isRawBinary;

  private Statistics<?> statistics;

  // Of texts, the prefixes: most differ from both bounds within those.
  private long least = Long.MAX_VALUE;
  private long greatest = Long.MIN_VALUE;

  private byte @Nullable [] texts;
  private int leastText;
  private int greatestText;

  PageBounds(PrimitiveType type) {
    this.type = type;
    physical = type.getPrimitiveTypeName();
    isRawBinary = physical == PrimitiveTypeName.BINARY && type.getLogicalTypeAnnotation() == null;
    statistics = Statistics.createStats(type);
  }

  /** All values of a page must lie in one array, which stays as it is until {@link #take}. */
  void add(byte[] values, int from, int to) {
    switch (physical) {
      case INT32 -> {
        for (int at = from; at < to; at += Integer.BYTES) {
          add(PlainValues.intAt(values, at));
        }
      }
      case INT64 -> {
        for (int at = from; at < to; at += Long.BYTES) {
          add(PlainValues.longAt(values, at));
        }
      }
      case DOUBLE -> {
        for (int at = from; at < to; at += Long.BYTES) {
          // A NaN may have any sign and content, and counts as the greatest.
          add(
              inOrder(
                  Double.doubleToLongBits(
                      Double.longBitsToDouble(PlainValues.longAt(values, at)))));
        }
      }
      case FLOAT -> {
        for (int at = from; at < to; at += Float.BYTES) {
          statistics.updateStats(Float.intBitsToFloat(PlainValues.intAt(values, at)));
        }
      }
      case BOOLEAN -> {
        for (int at = from; at < to; at++) {
          add(values[at]);
        }
      }
      case BINARY -> {
        for (int at = from; at < to && !isRawBinary; ) {
          addText(values, at);
          at = PlainValues.after(values, at, PlainValues.VARYING);
        }
      }
      case FIXED_LEN_BYTE_ARRAY, INT96 -> {
        for (int at = from; at < to; at += type.getTypeLength()) {
          statistics.updateStats(Binary.fromReusedByteArray(values, at, type.getTypeLength()));
        }
      }
    }
  }

  private void add(long value) {
    least = Math.min(least, value);
    greatest = Math.max(greatest, value);
  }

  /** A double's bits as a long that is ordered as {@link Double#compare} has it, and back. */
  private static long inOrder(long bits) {
    return bits ^ ((bits >> 63) >>> 1);
  }

  private void addText(byte[] values, int at) {
    long prefix = prefix(values, at);
    if (texts == null
        || prefix < least
        || (prefix == least && compare(values, at, leastText) < 0)) {
      least = prefix;
      leastText = at;
    }
    if (texts == null
        || prefix > greatest
        || (prefix == greatest && compare(values, at, greatestText) > 0)) {
      greatest = prefix;
      greatestText = at;
    }
    if (texts == null) {
      texts = values;
    }
  }

  /** A text's first eight bytes, as a long that is ordered as they are. */
  private static long prefix(byte[] values, int at) {
    int length = PlainValues.intAt(values, at);
    int start = at + Integer.BYTES;
    long word = 0;
    if (length >= Long.BYTES) {
      word = PlainValues.longAt(values, start);
    } else {
      for (int i = 0; i < length; i++) {
        word |= (values[start + i] & 0xffL) << (Byte.SIZE * i);
      }
    }
    return Long.reverseBytes(word) ^ Long.MIN_VALUE;
  }

  private static int compare(byte[] values, int one, int other) {
    return Arrays.compareUnsigned(
        values,
        one + Integer.BYTES,
        PlainValues.after(values, one, PlainValues.VARYING),
        values,
        other + Integer.BYTES,
        PlainValues.after(values, other, PlainValues.VARYING));
  }

  /** Ends the page. */
  Statistics<?> take(int nulls) {
    Statistics<?> page = isRawBinary ? Statistics.noopStats(type) : statistics;
    page.incrementNumNulls(nulls);
    if (texts != null) {
      // The file's writer keeps every row group's bounds until the file ends.
      BinaryTruncator cut = BinaryTruncator.getTruncator(type);
      page.updateStats(own(cut.truncateMin(textAt(texts, leastText), LONGEST)));
      page.updateStats(own(cut.truncateMax(textAt(texts, greatestText), LONGEST)));
    } else if (least <= greatest) {
      update(page, least);
      update(page, greatest);
    }
    statistics = Statistics.createStats(type);
    texts = null;
    least = Long.MAX_VALUE;
    greatest = Long.MIN_VALUE;
    return page;
  }

  private void update(Statistics<?> page, long bound) {
    switch (physical) {
      case BOOLEAN -> page.updateStats(bound != 0);
      case INT32 -> page.updateStats((int) bound);
      case DOUBLE -> page.updateStats(Double.longBitsToDouble(inOrder(bound)));
      default -> page.updateStats(bound);
    }
  }

  private static Binary textAt(byte[] values, int at) {
    return Binary.fromConstantByteArray(values, at + Integer.BYTES, PlainValues.intAt(values, at));
  }

  private static Binary own(Binary slice) {
    return Binary.fromConstantByteArray(slice.getBytes());
  }
}
