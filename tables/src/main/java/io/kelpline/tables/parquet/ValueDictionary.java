package io.kelpline.tables.parquet;

import io.kelpline.columns.Dictionary;
import io.kelpline.columns.Leaf;
import io.kelpline.columns.PlainValues;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.LongStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.jspecify.annotations.Nullable;

/** The distinct values of a column in one row group, and the current page as their numbers. */
final class ValueDictionary {
  @SuppressWarnings("deprecation") // It is what version 1 of the format calls a dictionary.
  static final Encoding ENCODING = Encoding.PLAIN_DICTIONARY;

  private static final int MOST_WEIGHT = 4 << 20;
  private static final int WEIGHT_OF_AN_ENTRY = 32;

  // Chosen by chance, so that no file's values can be made to collide. What is written is the same.
  private static final long SPREAD = ThreadLocalRandom.current().nextLong() | 1;

  private static final long[] MASKS =
      LongStream.rangeClosed(-Long.BYTES, 2 * Long.BYTES)
          .map(bytes -> bytes >= Long.BYTES ? -1 : bytes <= 0 ? 0 : ~(-1L << (Byte.SIZE * bytes)))
          .toArray();

  private final PlainValues entries = new PlainValues();
  private int[] starts = new int[16];
  private int size;

  // A hash table. A slot has some bits of a value's hash, and below them one more than its entry.
  private int[] slots = new int[16];

  // The dictionary in which values came last, and what its entries are here.
  private @Nullable Dictionary source;
  private int[] bySourceEntry = {};

  private int[] page = new int[16];
  private int count;

  /** Adds a leaf's values to the page. */
  void addAll(Leaf leaf) {
    makeRoom(leaf.levels().size());
    Dictionary given = leaf.dictionary();
    if (given != null) {
      addNumbered(given, leaf.numbers());
      return;
    }
    byte[] values = leaf.values().array();
    int end = leaf.values().size();
    int width = leaf.width();
    int first = count;
    int next = count;
    for (int at = 0, after; at < end; at = after) {
      after = PlainValues.after(values, at, width);
      page[next++] = entryOf(values, at, after);
    }
    if (leaf.isConstant()) {
      next = first + leaf.levels().size();
      Arrays.fill(page, first, next, page[first]);
    }
    count = next;
  }

  private void addNumbered(Dictionary given, PlainValues numbers) {
    if (!given.equals(source)) {
      source = given;
      bySourceEntry = new int[given.size()];
      Arrays.fill(bySourceEntry, -1);
    }
    int next = count;
    for (int at = 0; at < numbers.size(); at += Integer.BYTES) {
      int theirs = PlainValues.intAt(numbers.array(), at);
      if (bySourceEntry[theirs] < 0) {
        bySourceEntry[theirs] =
            entryOf(given.entries().array(), given.starts()[theirs], given.starts()[theirs + 1]);
      }
      page[next++] = bySourceEntry[theirs];
    }
    count = next;
  }

  private int entryOf(byte[] values, int from, int to) {
    long hash = hash(values, from, to);
    int mark = (int) (hash >>> 32) & -slots.length;
    int slot = (int) hash & (slots.length - 1);
    for (int found; (found = slots[slot]) != 0; slot = (slot + 1) & (slots.length - 1)) {
      int entry = (found & (slots.length - 1)) - 1;
      if ((found & -slots.length) == mark && isEntry(entry, values, from, to)) {
        return entry;
      }
    }
    int entry = enter(values, from, to);
    slots[slot] = mark | (entry + 1);
    if (4 * size > slots.length) {
      growTable();
    }
    return entry;
  }

  /**
   * A short value is two words whatever its length, which leaves the processor nothing to guess.
   */
  private static long hash(byte[] values, int from, int to) {
    long hash = 0;
    int at = from;
    for (; to - at > 2 * Long.BYTES; at += 2 * Long.BYTES) {
      hash =
          mix(PlainValues.longAt(values, at) ^ hash, PlainValues.longAt(values, at + Long.BYTES));
    }
    return mix(wordAt(values, at, to) ^ hash, wordAt(values, at + Long.BYTES, to));
  }

  private static long mix(long one, long other) {
    long left = one ^ SPREAD;
    long right = other - SPREAD;
    return left * right ^ Math.multiplyHigh(left, right);
  }

  /** Values of different lengths differ in their first word. */
  private boolean isEntry(int entry, byte[] values, int from, int to) {
    byte[] known = entries.array();
    int shift = starts[entry] - from;
    int at = from;
    for (; to - at > 2 * Long.BYTES; at += Long.BYTES) {
      if (PlainValues.longAt(values, at) != PlainValues.longAt(known, at + shift)) {
        return false;
      }
    }
    int second = at + Long.BYTES;
    return (((PlainValues.longAt(values, at) ^ PlainValues.longAt(known, at + shift))
                & mask(to - at))
            | ((PlainValues.longAt(values, second) ^ PlainValues.longAt(known, second + shift))
                & mask(to - second)))
        == 0;
  }

  /** Eight bytes, with zeros in the place of those from {@code to} on. */
  private static long wordAt(byte[] values, int at, int to) {
    return PlainValues.longAt(values, at) & mask(to - at);
  }

  /** For -8 to 16 bytes. */
  private static long mask(int bytes) {
    return MASKS[bytes + Long.BYTES];
  }

  void addEntry(int entry) {
    makeRoom(1);
    page[count++] = entry;
  }

  private void makeRoom(int more) {
    if (more > page.length - count) {
      page = Arrays.copyOf(page, count + Math.max(count, more));
    }
  }

  /** Gives a plain value an entry, for a caller that knows it to be new. */
  int enter(byte[] plain, int from, int to) {
    entries.add(plain, from, to);
    if (size + 1 == starts.length) {
      starts = Arrays.copyOf(starts, 2 * starts.length);
    }
    starts[size + 1] = entries.size();
    return size++;
  }

  private void growTable() {
    slots = new int[(slots.length < 1 << 14 ? 4 : 2) * slots.length];
    for (int entry = 0; entry < size; entry++) {
      long hash = hash(entries.array(), starts[entry], starts[entry + 1]);
      int slot = (int) hash & (slots.length - 1);
      while (slots[slot] != 0) {
        slot = (slot + 1) & (slots.length - 1);
      }
      slots[slot] = ((int) (hash >>> 32) & -slots.length) | (entry + 1);
    }
  }

  /** A measure of its memory. */
  long weight() {
    return weightOfEntries() + (long) Integer.BYTES * count;
  }

  private long weightOfEntries() {
    return entries.size() + (long) WEIGHT_OF_AN_ENTRY * size;
  }

  boolean isFull() {
    return weightOfEntries() >= MOST_WEIGHT;
  }

  /** Whether the first page is smaller with the dictionary than without. */
  boolean pays() {
    long plainBytes = 0;
    for (int i = 0; i < count; i++) {
      plainBytes += starts[page[i] + 1] - starts[page[i]];
    }
    return size < count && entries.size() + (long) count * bits() / Byte.SIZE < plainBytes;
  }

  /**
   * Whether so many values have come, and nearly none twice, that the page's end will not tell
   * more.
   */
  boolean isHopeless() {
    return count >= 4_000 && count - size < count / 100;
  }

  void spellOutPage(PlainValues plain) {
    for (int i = 0; i < count; i++) {
      plain.add(entries.array(), starts[page[i]], starts[page[i] + 1]);
    }
  }

  /** Ends the page, whose encoded values go to {@code out}. */
  void takePage(PlainValues out, PageBounds bounds) {
    boolean[] isUsed = new boolean[size];
    for (int i = 0; i < count; i++) {
      isUsed[page[i]] = true;
    }
    for (int from = 0, to; from < size; from = to + 1) {
      to = from;
      while (to < size && isUsed[to]) {
        to++;
      }
      if (to > from) {
        bounds.add(entries.array(), starts[from], starts[to]);
      }
    }
    out.addNumber(bits(), 1);
    RunLengths.encode(page, count, bits(), out);
    count = 0;
  }

  int size() {
    return size;
  }

  DictionaryPage entries() {
    return new DictionaryPage(BytesInput.from(entries.array(), 0, entries.size()), size, ENCODING);
  }

  private int bits() {
    return BytesUtils.getWidthFromMaxInt(Math.max(0, size - 1));
  }
}
