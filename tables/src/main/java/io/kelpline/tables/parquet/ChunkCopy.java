package io.kelpline.tables.parquet;

import io.kelpline.columns.PlainValues;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Set;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * Writes the pages of a flat column again, without some rows. A plain page that keeps all its rows
 * is not compressed again, and no value is hashed. A dropped row's value stays neither in the
 * dictionary nor in the statistics.
 */
final class ChunkCopy {
  // A page that has lost a row is cut up, so that the next loss costs less.
  private static final int PLAIN_PAGE_ROWS = 4096;

  private static final Set<DataType> TYPES =
      Set.of(
          DataTypes.StringType,
          DataTypes.LongType,
          DataTypes.TimestampType,
          DataTypes.TimestampNTZType,
          DataTypes.IntegerType,
          DataTypes.DateType,
          DataTypes.DoubleType);

  private final int width;
  private final boolean hasNulls;
  private final BitSet dropped;
  private final ParquetFile.CopiedGroup group;
  private final ColumnPages pages;
  private final PlainValues plain = new PlainValues();
  private @Nullable Renumbering dictionary;
  private int position;

  /** {@code dropped} counts from the row group's first row. */
  ChunkCopy(PrimitiveType stored, boolean hasNulls, BitSet dropped, ParquetFile.CopiedGroup group) {
    width = PlainValues.widthOf(stored);
    this.hasNulls = hasNulls;
    this.dropped = dropped;
    this.group = group;
    pages = group.pagesOf(stored);
  }

  /** Whether a top-level column is flat. */
  static boolean takes(StructField field) {
    return field.nullable() && TYPES.contains(field.dataType());
  }

  void takeDictionary(byte[] content) {
    dictionary = new Renumbering(content);
  }

  void takePlainPage(byte[] content, int rows, BytesInput compressed) throws IOException {
    ByteBuffer page = littleEndian(content);
    BitSet nulls = readNulls(page, rows);
    int nextDropped = dropped.nextSetBit(position);
    if (nextDropped < 0 || nextDropped >= position + rows) {
      for (int row = 0; row < rows; row++) {
        addPlace(nulls.get(row));
      }
      position += rows;
      pages.endKnownPage(content, page.position(), group.known(content, compressed));
      return;
    }
    for (int row = 0, end = page.position(); row < rows; row++) {
      int start = end;
      end = nulls.get(row) ? start : PlainValues.after(content, start, width);
      if (!dropped.get(position++)) {
        plain.add(content, start, end);
        addPlace(nulls.get(row));
      }
      if (pages.levels().size() == PLAIN_PAGE_ROWS
          || (row == rows - 1 && pages.levels().size() > 0)) {
        pages.endPlainPage(plain);
      }
    }
  }

  void takeNumberedPage(byte[] content, int rows) throws IOException {
    if (dictionary == null) {
      throw new IOException("a page comes before its dictionary");
    }
    ByteBuffer page = littleEndian(content);
    BitSet nulls = readNulls(page, rows);
    int bits = page.get();
    RunLengthBitPackingHybridDecoder old = RunLengths.decoder(bits, page, page.remaining());
    for (int row = 0; row < rows; row++) {
      int number = nulls.get(row) ? -1 : old.readInt();
      if (!dropped.get(position++)) {
        if (number >= 0) {
          dictionary.use(number);
        }
        addPlace(number < 0);
      }
    }
    if (pages.levels().size() > 0) {
      pages.endNumberedPage(dictionary.kept);
    }
  }

  private void addPlace(boolean isNull) {
    pages.levels().add(isNull ? 0 : 1);
  }

  void finish() throws IOException {
    if (dictionary != null) {
      if (dictionary.kept.size() == 0) {
        // Some codecs give nothing for nothing, which other engines cannot unpack.
        byte[] zero = new byte[Long.BYTES];
        dictionary.kept.enter(zero, 0, PlainValues.after(zero, 0, width));
      }
      pages.endDictionary(dictionary.kept);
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
    private final byte[] entries;
    private final int[] starts;
    private final int[] numbers;
    private final ValueDictionary kept = new ValueDictionary();

    Renumbering(byte[] entries) {
      this.entries = entries;
      // No checksum covers the count in the page's header.
      int count = 0;
      for (int at = 0; at < entries.length; at = PlainValues.after(entries, at, width)) {
        count++;
      }
      starts = new int[count + 1];
      for (int i = 0; i < count; i++) {
        starts[i + 1] = PlainValues.after(entries, starts[i], width);
      }
      numbers = new int[count];
      Arrays.fill(numbers, -1);
    }

    void use(int old) {
      if (numbers[old] < 0) {
        numbers[old] = kept.enter(entries, starts[old], starts[old + 1]);
      }
      kept.addEntry(numbers[old]);
    }
  }
}
