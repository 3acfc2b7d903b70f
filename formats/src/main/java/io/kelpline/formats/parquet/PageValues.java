package io.kelpline.formats.parquet;

import io.kelpline.columns.Dictionary;
import io.kelpline.columns.Leaf;
import io.kelpline.columns.PlainValues;
import io.kelpline.columns.RowBatch;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.RequiresPreviousReader;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Turns the values of one page of a column chunk after another into plain ones. The library decodes
 * all but the usual encodings, with which it is several times slower.
 */
@SuppressWarnings("ByteBufferBackingArray") // Pages lie in arrays, and their offsets are heeded.
final class PageValues {
  private final ColumnDescriptor column;
  private final PrimitiveTypeName type;
  private final int width;
  private final boolean goesOnFromPage;

  private @Nullable Dictionary dictionary;

  // At most one of these is set, for a page that is not plain.
  private @Nullable Runs numbered;
  private @Nullable Runs truths;
  private @Nullable ValuesReader library;

  private ByteBuffer page = ByteBuffer.allocate(0);
  private int[] numbers = {};

  /** With {@code goesOnFromPage}, a page's first text may share a prefix with the one before. */
  PageValues(ColumnDescriptor column, boolean goesOnFromPage) {
    this.column = column;
    this.goesOnFromPage = goesOnFromPage;
    type = column.getPrimitiveType().getPrimitiveTypeName();
    width = PlainValues.widthOf(column.getPrimitiveType());
  }

  boolean hasDictionary() {
    return dictionary != null;
  }

  void takeDictionary(ByteBuffer plain, int count) throws IOException {
    int first = start(plain);
    int[] starts = new int[count + 1];
    int longest = 1;
    for (int i = 0; i < count; i++) {
      starts[i + 1] = after(plain, first + starts[i]) - first;
      longest = Math.max(longest, starts[i + 1] - starts[i]);
    }
    var entries = new PlainValues();
    entries.add(plain.array(), first, first + starts[count]);
    dictionary = new Dictionary(entries, starts, longest);
  }

  void beginPage(Encoding encoding, ByteBuffer values, int count) throws IOException {
    ValuesReader before = library;
    page = values;
    numbered = null;
    truths = null;
    library = null;
    if (encoding.usesDictionary()) {
      // A page of nulls may have no bytes at all.
      int bits = values.hasRemaining() ? values.get() : 0;
      numbered = new Runs(values, bits);
    } else if (type == PrimitiveTypeName.BOOLEAN) {
      truths = truths(encoding, values);
    } else if (encoding != Encoding.PLAIN) {
      library = encoding.getValuesReader(column, ValuesType.VALUES);
      library.initFromPage(count, ByteBufferInputStream.wrap(values.slice()));
      if (goesOnFromPage
          && before instanceof RequiresPreviousReader
          && library instanceof RequiresPreviousReader texts) {
        texts.setPreviousReader(before);
      }
    }
  }

  /** The library's decoders give false for each value that the page lacks. */
  private static Runs truths(Encoding encoding, ByteBuffer values) throws IOException {
    if (encoding == Encoding.PLAIN || !values.hasRemaining()) {
      return Runs.ofBits(values);
    } else if (encoding != Encoding.RLE) {
      throw new IOException("a page's truth values have an impossible encoding");
    }
    return Runs.afterLength(values, 1);
  }

  /** Adds so many values, or fewer but at least one if they take more than {@code room} bytes. */
  int read(int count, long room, Leaf leaf) throws IOException {
    if (numbered != null) {
      return readNumbered(numbered, count, room, leaf);
    }
    PlainValues out = leaf.values();
    if (truths != null) {
      readNumbers(truths, count);
      for (int i = 0; i < count; i++) {
        out.addNumber(Math.min(numbers[i], 1), width);
      }
      return count;
    }
    long full = out.size() + room;
    int done = 0;
    if (library != null) {
      do {
        readOne(library, out);
      } while (++done < count && out.size() < full);
      return done;
    }
    int start = start(page);
    int end = start;
    if (width == PlainValues.VARYING) {
      do {
        end = after(page, end);
      } while (++done < count && end - start < room);
    } else {
      done = (int) Math.min(count, Math.max(1, room / width));
      if ((long) done * width > page.remaining()) {
        throw new EOFException();
      }
      end += done * width;
    }
    out.add(page.array(), start, end);
    page.position(page.position() + end - start);
    return done;
  }

  private int readNumbered(Runs from, int wanted, long room, Leaf out) throws IOException {
    if (dictionary == null) {
      throw new IOException("a page has no dictionary");
    }
    int count = (int) Math.min(wanted, Math.max(1, room / dictionary.longest()));
    readNumbers(from, count);
    int last = dictionary.size() - 1;
    int outside = 0;
    for (int i = 0; i < count; i++) {
      outside |= numbers[i] | (last - numbers[i]);
    }
    if (outside < 0) {
      throw new IOException("a value is not in its dictionary");
    }
    out.addEntries(dictionary, numbers, count);
    return count;
  }

  private void readNumbers(Runs from, int count) throws IOException {
    if (numbers.length < count) {
      numbers = new int[Math.min(2 * count, RowBatch.MOST_ROWS)];
    }
    from.read(numbers, count);
  }

  private void readOne(ValuesReader from, PlainValues out) throws IOException {
    switch (type) {
      case BOOLEAN -> throw new IllegalStateException("Truth values are read as runs");
      case INT32 -> out.addNumber(from.readInteger(), width);
      case INT64 -> out.addNumber(from.readLong(), width);
      case FLOAT -> out.addNumber(Float.floatToRawIntBits(from.readFloat()), width);
      case DOUBLE -> out.addNumber(Double.doubleToRawLongBits(from.readDouble()), width);
      case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 -> {
        byte[] value = from.readBytes().getBytesUnsafe();
        if (width == PlainValues.VARYING) {
          out.addWithLength(value, 0, value.length);
        } else if (value.length == width) {
          out.add(value, 0, width);
        } else {
          throw new IOException("a value is not of its column's length");
        }
      }
    }
  }

  private static int start(ByteBuffer values) {
    return values.arrayOffset() + values.position();
  }

  /** Where the plain value that starts at this index of the buffer's array ends. */
  private int after(ByteBuffer values, int at) throws EOFException {
    int left = values.arrayOffset() + values.limit() - at;
    int least = width == PlainValues.VARYING ? Integer.BYTES : width;
    int length = left < least ? -1 : PlainValues.after(values.array(), at, width) - at;
    if (length < least || length > left) {
      throw new EOFException();
    }
    return at + length;
  }
}
