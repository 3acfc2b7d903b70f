package io.kelpline.tables.parquet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;

/** The distinct values of a {@link FlatColumn}, and the current page as their numbers. */
final class ValueDictionary {
  @SuppressWarnings("deprecation") // It is what version 1 of the format calls a dictionary.
  static final Encoding ENCODING = Encoding.PLAIN_DICTIONARY;

  private static final int MOST_WEIGHT = 4 << 20;
  private static final int WEIGHT_OF_AN_ENTRY = 96;

  private final Map<Object, Integer> numbers = new HashMap<>();
  private final List<Object> values = new ArrayList<>();
  private final Function<Object, Integer> enter = this::enter;
  private long valueBytes;
  private int[] page = new int[16];
  private int count;

  /** Adds the value if it is the very object that this page had before it. */
  @SuppressWarnings("ReferenceEquality")
  boolean repeats(Object value) {
    if (count == 0 || value != values.get(page[count - 1])) {
      return false;
    }
    append(page[count - 1]);
    return true;
  }

  void add(Object value) {
    // In one step, since a string works out its hash each time.
    append(numbers.computeIfAbsent(value, enter));
  }

  private int enter(Object value) {
    values.add(value);
    valueBytes += PlainValues.sizeOf(value);
    return values.size() - 1;
  }

  private void append(int number) {
    if (count == page.length) {
      page = Arrays.copyOf(page, 2 * count);
    }
    page[count++] = number;
  }

  /** A measure of its memory. */
  long weight() {
    return valueBytes + (long) WEIGHT_OF_AN_ENTRY * values.size() + (long) Integer.BYTES * count;
  }

  boolean isFull() {
    return valueBytes + (long) WEIGHT_OF_AN_ENTRY * values.size() >= MOST_WEIGHT;
  }

  /** Whether the first page is smaller with the dictionary than without. */
  boolean pays() {
    if (values.size() == count) {
      return false;
    }
    long plainBytes =
        Arrays.stream(page, 0, count).mapToLong(n -> PlainValues.sizeOf(values.get(n))).sum();
    return valueBytes + (long) count * bits() / Byte.SIZE < plainBytes;
  }

  void spellOutPage(PlainValues plain) {
    Arrays.stream(page, 0, count).forEach(number -> plain.add(values.get(number)));
  }

  BytesInput takePage() throws IOException {
    BytesInput numbered = RunLengths.ofNumbers(bits(), count, page);
    count = 0;

    return numbered;
  }

  DictionaryPage entries() {
    var plain = new PlainValues();
    values.forEach(plain::add);
    return new DictionaryPage(plain.bytes(), values.size(), ENCODING);
  }

  private int bits() {
    return BytesUtils.getWidthFromMaxInt(values.size() - 1);
  }
}
