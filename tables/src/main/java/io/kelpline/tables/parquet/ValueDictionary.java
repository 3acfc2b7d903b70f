package io.kelpline.tables.parquet;

import io.kelpline.columns.Leaf;
import io.kelpline.columns.PlainValues;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;

/** The distinct values of a column in one row group, and the current page as their numbers. */
final class ValueDictionary {
  @SuppressWarnings("deprecation") // It is what version 1 of the format calls a dictionary.
  static final Encoding ENCODING = Encoding.PLAIN_DICTIONARY;

  private static final int MOST_WEIGHT = 4 << 20;
  private static final int WEIGHT_OF_AN_ENTRY = 56;

  // Chosen by chance, so that no file's values can be made to collide. What is written is the same.
  private static final long SPREAD = ThreadLocalRandom.current().nextLong() | 1;

  private final PlainValues entries = new PlainValues();
  private int[] starts = new int[16];
  private int size;

  // A hash table of pairs: a number or the hash of a text, and then one more than its entry.
  private long[] slots = new long[32];

  private int[] page = new int[16];
  private int count;

  /** Adds a leaf's values to the page. */
  void addAll(Leaf leaf) {
    byte[] values = leaf.values().array();
    int end = leaf.values().size();
    int width = leaf.width();
    makeRoom(leaf.levels().size());
    int next = count;
    if (width == PlainValues.VARYING) {
      for (int at = 0, after; at < end; at = after) {
        after = PlainValues.after(values, at, width);
        page[next++] = entryOfText(values, at, after);
      }
    } else {
      for (int at = 0; at < end; at += width) {
        page[next++] = entryOfNumber(values, at, at + width);
      }
    }
    if (leaf.isConstant()) {
      next = count + leaf.levels().size();
      Arrays.fill(page, count, next, page[count]);
    }
    count = next;
  }

  private int entryOfNumber(byte[] values, int from, int to) {
    long key = wordAt(values, from, to);
    int slot = slotOf(key);
    while (slots[slot] != key && slots[slot + 1] != 0) {
      slot = next(slot);
    }
    int entry = (int) slots[slot + 1] - 1;
    return entry >= 0 ? entry : index(slot, key, enter(values, from, to));
  }

  private int entryOfText(byte[] values, int from, int to) {
    long key = hash(values, from, to);
    int slot = slotOf(key);
    for (; slots[slot + 1] != 0; slot = next(slot)) {
      int entry = (int) slots[slot + 1] - 1;
      if (slots[slot] == key && isEntry(entry, values, from, to)) {
        return entry;
      }
    }
    return index(slot, key, enter(values, from, to));
  }

  /** Two words at a time, so that the length of a short text leaves the processor nothing to guess. */
  private static long hash(byte[] values, int from, int to) {
    long hash = to - from;
    int at = from + Integer.BYTES;
    do {
      long one = wordAt(values, at, to) ^ hash ^ SPREAD;
      long other = wordAt(values, at + Long.BYTES, to) - SPREAD;
      hash = one * other ^ Math.multiplyHigh(one, other);
      at += 2 * Long.BYTES;
    } while (at < to);
    return hash;
  }

  private boolean isEntry(int entry, byte[] values, int from, int to) {
    byte[] known = entries.array();
    int shift = starts[entry] - from;
    if (starts[entry + 1] - shift != to) {
      return false;
    }
    long differences = 0;
    int at = from + Integer.BYTES;
    do {
      int second = at + Long.BYTES;
      differences |= wordAt(values, at, to) ^ wordAt(known, at + shift, to + shift);
      differences |= wordAt(values, second, to) ^ wordAt(known, second + shift, to + shift);
      at += 2 * Long.BYTES;
    } while (at < to);
    return differences == 0;
  }

  /** Eight bytes, with zeros in the place of those from {@code to} on. */
  private static long wordAt(byte[] values, int at, int to) {
    int half = Byte.SIZE / 2 * Math.max(0, Math.min(Long.BYTES, to - at));
    return PlainValues.longAt(values, at) & ~(-1L << half << half);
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

  private int slotOf(long key) {
    // The low bits of a double are often all zero.
    long spread = (key ^ key >>> 32) * SPREAD;
    return (int) ((spread ^ spread >>> 29) * SPREAD >>> 32) & (slots.length - 2);
  }

  private int next(int slot) {
    return (slot + 2) & (slots.length - 1);
  }

  private int index(int slot, long key, int entry) {
    slots[slot] = key;
    slots[slot + 1] = entry + 1L;
    // Sparse while it is small, as each collision is a guess that the processor gets wrong.
    if (size * (slots.length < 1024 ? 16 : 4) > slots.length) {
      growTable();
    }
    return entry;
  }

  private void growTable() {
    long[] old = slots;
    slots = new long[(old.length < 1024 ? 4 : 2) * old.length];
    for (int at = 0; at < old.length; at += 2) {
      if (old[at + 1] != 0) {
        int slot = slotOf(old[at]);
        while (slots[slot + 1] != 0) {
          slot = next(slot);
        }
        slots[slot] = old[at];
        slots[slot + 1] = old[at + 1];
      }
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

  /** Whether so many values have come, and nearly none twice, that the page's end will not tell more. */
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
