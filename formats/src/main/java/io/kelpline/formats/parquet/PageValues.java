package io.kelpline.formats.parquet;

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

  private byte[] dictionary = {};
  private int @Nullable [] entries;
  private int longestEntry = 1;

  // At most one of these is set, for a page that is not plain.
  private @Nullable Runs numbered;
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

  void takeDictionary(ByteBuffer plain, int count) throws IOException {
    dictionary = plain.array();
    int[] starts = new int[count + 1];
    starts[0] = start(plain);
    for (int i = 0; i < count; i++) {
      starts[i + 1] = after(plain, starts[i]);
      longestEntry = Math.max(longestEntry, starts[i + 1] - starts[i]);
    }
    entries = starts;
  }

  void beginPage(Encoding encoding, ByteBuffer values, int count) throws IOException {
    ValuesReader before = library;
    page = values;
    numbered = null;
    library = null;
    if (encoding.usesDictionary()) {
      // A page of nulls may have no bytes at all.
 int bits = values.hasRemaining() ? values.get() : 0; numbered = new Runs(values, bits);} else if (encoding != Encoding.PLAIN || type == PrimitiveTypeName.BOOLEAN) {
      library = encoding.getValuesReader(column, ValuesType.VALUES);
      library.initFromPage(count, ByteBufferInputStream.wrap(values.slice()));
      if (goesOnFromPage && before instanceof RequiresPreviousReader && library instanceof RequiresPreviousReader texts) {
        texts.setPreviousReader(before);
      }
    }
  }

  /** Adds so many values, or fewer but at least one if they take more than {@code room} bytes. */
  int read(int count, long room, PlainValues out) throws IOException {
    if (numbered != null) {
      return readNumbered(numbered, (int) Math.min(count, Math.max(1, room / longestEntry)), out);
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

  private int readNumbered(Runs from, int count, PlainValues out) throws IOException {
    int[] starts = entries;
    if (starts == null) {
      throw new IOException("a page has no dictionary");
    } else if (numbers.length < count) {
      numbers = new int[Math.min(2 * count, RowBatch.MOST_ROWS)];
    }
    from.read(numbers, count);
    for (int i = 0; i < count; i++) {
      int entry = numbers[i];
      if (entry < 0 || entry >= starts.length - 1) {
        throw new IOException("a value is not in its dictionary");
      }
      out.add(dictionary, starts[entry], starts[entry + 1]);
    }
    return count;
  }

  private void readOne(ValuesReader from, PlainValues out) throws IOException {
    switch (type) {
      case BOOLEAN -> out.addNumber(from.readBoolean() ? 1 : 0, width);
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
