package io.kelpline.formats;

import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Counts one record's bytes against {@code maxRecordSize} while it is unpacked. Each value has a
 * weight beside its content, so that many small ones cannot fill the heap either.
 */
final class RecordSize {
  static final int NULL = 4;
  static final int NUMBER = 8;

  /** A text, a binary, a struct, an array, a map or a map's entry, without its content. */
  static final int OBJECT = 16;

  static final int DECIMAL = 32;

  private final int most;
  private long records;
  private long bytes;

  RecordSize(Limits limits) {
    most = limits.recordSize();
  }

  /** Starts on the record of this number, counted from 1. */
  void begin(long record) {
    records = record;
    bytes = 0;
  }

  void beginNext() {
    begin(records + 1);
  }

  long bytes() {
    return bytes;
  }

  /** Counts a value and returns it. What is nested in it has been counted already. */
  @Nullable Object count(@Nullable Object value) {
    if (value instanceof UTF8String text) {
      add((long) OBJECT + text.numBytes());
    } else if (value instanceof byte[] binary) {
      add((long) OBJECT + binary.length);
    } else {
      add(weight(value));
    }
    return value;
  }

  static int weight(@Nullable Object value) {
    if (value == null) {
      return NULL;
    } else if (value instanceof Number || value instanceof Boolean) {
      return NUMBER;
    }
    return value instanceof Decimal ? DECIMAL : OBJECT;
  }

  void add(long more) {
    checkRoom(more);
    bytes += more;
  }

  /** Checks a length that the file declares, before memory is taken for it. */
  void checkRoom(long more) {
    if (more > most - bytes) {
      throw BrokenFileException.tooLarge("record " + records + ", once unpacked,", most);
    }
  }
}
