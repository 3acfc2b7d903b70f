package io.kelpline.tables.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Writes the pages that a {@link FlatColumn} made again, without some rows. A plain page that keeps
 * all its rows is not compressed again, and no value is hashed. A dropped row's value stays neither
 * in the dictionary nor in the statistics.
 */
final class ChunkCopy {
  // A page that has lost a row is cut up, so that the next loss costs less.
  private static final int PLAIN_PAGE_ROWS = 4096;

  private final PrimitiveTypeName type;
  private final boolean hasNulls;
  private final BitSet dropped;
  private final ParquetFile.CopiedGroup group;
  private final PageWriter pages;
  private final FlatPage page;
  private final PlainValues plain = new PlainValues();
  private @Nullable Renumbering dictionary;
  private int position;

  /** {@code dropped} counts from the row group's first row. */
  ChunkCopy(PrimitiveType stored, boolean hasNulls, BitSet dropped, ParquetFile.CopiedGroup group) {
    type = stored.getPrimitiveTypeName();
    this.hasNulls = hasNulls;
    this.dropped = dropped;
    this.group = group;
    pages = group.pagesOf(stored);
    page = new FlatPage(stored, pages);
  }

  void takeDictionary(byte[] content, int size) {
    dictionary = new Renumbering(littleEndian(content), size);
  }

  void takePlainPage(byte[] content, int rows, BytesInput compressed) throws IOException {
    ByteBuffer values = littleEndian(content);
    BitSet nulls = readNulls(values, rows);
    int nextDropped = dropped.nextSetBit(position);
    boolean isWhole = nextDropped < 0 || nextDropped >= position + rows;
    for (int row = 0; row < rows; row++) {
      Object value = nulls.get(row) ? null : PlainValues.next(values, type);
      if (dropped.get(position++)) {
        continue;
      }
      if (value != null) {
        page.bound(value);
        if (!isWhole) {
          plain.add(value);
        }
      }
      page.endRow(value == null);
      if (!isWhole && page.rows() == PLAIN_PAGE_ROWS) {
        endPlainPage();
      }
    }
    if (isWhole) {
      page.endAs(group.known(content, compressed), Encoding.PLAIN);
    } else {
      endPlainPage();
    }
  }

  private void endPlainPage() throws IOException {
    if (page.rows() > 0) {
      page.end(plain.bytes(), Encoding.PLAIN);
      plain.clear();
    }
  }

  void takeNumberedPage(byte[] content, int rows) throws IOException {
    if (dictionary == null) {
      throw new IOException("a page comes before its dictionary");
    }
    ByteBuffer values = littleEndian(content);
    BitSet nulls = readNulls(values, rows);
    int bits = values.get();
    RunLengthBitPackingHybridDecoder old = RunLengths.decoder(bits, values, values.remaining());
    int[] numbers = new int[rows];
    int count = 0;
    dictionary.beginPage();
    for (int row = 0; row < rows; row++) {
      int number = nulls.get(row) ? -1 : old.readInt();
      if (!dropped.get(position++)) {
        if (number >= 0) {
          numbers[count++] = dictionary.use(number);
        }
        page.endRow(number < 0);
      }
    }
    if (page.rows() > 0) {
      page.end(RunLengths.ofNumbers(dictionary.bits(), count, numbers), ValueDictionary.ENCODING);
    }
  }

  void finish() throws IOException {
    if (dictionary != null) {
      pages.writeDictionaryPage(dictionary.entries());
    }
  }

  private static ByteBuffer littleEndian(byte[] content) {
    return ByteBuffer.wrap(content).order(ByteOrder.LITTLE_ENDIAN);
  }

  private BitSet readNulls(ByteBuffer content, int rows) throws IOException {
    int bytes = content.getInt();
    RunLengthBitPackingHybridDecoder presence = RunLengths.decoder(1, content, bytes);
    var nulls = new BitSet();
    for (int row = 0; hasNulls && row < rows; row++) {
      if (presence.readInt() == 0) {
        nulls.set(row);
      }
    }
    return nulls;
  }

  /** The old dictionary's values that are still used, in the order of their first use. */
  private final class Renumbering {
    private final Object[] values;
    private final int[] numbers;
    private final BitSet inPage = new BitSet();
    private final PlainValues kept = new PlainValues();
    private int size;

    Renumbering(ByteBuffer entries, int count) {
      values = new Object[count];
      Arrays.setAll(values, i -> PlainValues.next(entries, type));
      numbers = new int[count];
      Arrays.fill(numbers, -1);
    }

    void beginPage() {
      inPage.clear();
    }

    int use(int old) {
      if (!inPage.get(old)) {
        inPage.set(old);
        page.bound(values[old]);
        if (numbers[old] < 0) {
          numbers[old] = size++;
          kept.add(values[old]);
        }
      }
      return numbers[old];
    }

    int bits() {
      return BytesUtils.getWidthFromMaxInt(Math.max(0, size - 1));
    }

    DictionaryPage entries() {
      if (size == 0) {
        // Some codecs give nothing for nothing, which other engines cannot unpack.
        kept.add(PlainValues.next(ByteBuffer.allocate(Long.BYTES), type));
      }
      return new DictionaryPage(kept.bytes(), Math.max(1, size), ValueDictionary.ENCODING);
    }
  }
}
