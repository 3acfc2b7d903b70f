package io.kelpline.formats.parquet;

import static java.util.Objects.requireNonNull;

import io.kelpline.formats.limit.RecordSize;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.apache.parquet.VersionParser.ParsedVersion;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.jspecify.annotations.Nullable;

/**
 * One column chunk, at one of its values. Parquet's reader is slow with the two usual encodings, so
 * plain values are taken straight from their page, and a dictionary's are decoded once each.
 */
final class ParquetColumn {
  static final int MOST_REMEMBERED = 4096;

  private final ParquetPages pages;
  private final ColumnReader reader;
  private final Function<ParquetColumn, Object> decoder;
  private final RecordSize size;
  private final int defined;
  private final int fixedLength;
  private @Nullable Dictionary dictionary;
  private @Nullable Object[] decoded = new Object[0];
  private long left;

  ParquetColumn(
      ColumnDescriptor column,
      ParquetPages pages,
      Function<ParquetColumn, Object> decoder,
      @Nullable ParsedVersion writer,
      RecordSize size) {
    this.size = size;
    this.pages = pages;
    this.decoder = decoder;
    reader = new ColumnReaderImpl(column, pages, new DictionaryTaker(), writer);
    defined = column.getMaxDefinitionLevel();
    fixedLength =
        switch (column.getPrimitiveType().getPrimitiveTypeName()) {
          case INT96 -> 12;
          case FIXED_LEN_BYTE_ARRAY -> column.getPrimitiveType().getTypeLength();
          default -> -1;
        };

    left = pages.getTotalValueCount();
  }

  int definitionLevel() {
    return reader.getCurrentDefinitionLevel();
  }

  int repetitionLevel() {
    return reader.getCurrentRepetitionLevel();
  }

  boolean hasMore() {
    return left > 0;
  }

  @Nullable Object take() {
    Object value = definitionLevel() == defined ? decode() : null;
    skipAbsent();
    return value;
  }

  /** Passes a place whose value is null, or has been taken. */
  void skipAbsent() {
    if (left-- == 0) {
      throw new IllegalStateException("a column has fewer values than its row group has rows");
    }
    reader.consume();
  }

  private Object decode() {
    if (decoded.length == 0 || !pages.isInDictionary()) {
      return decoder.apply(this);
    }
    int id = entry();
    Object value = decoded[id];
    if (value == null) {
      value = decoder.apply(this);
      decoded[id] = value;
    }
    return value;
  }

  private int entry() {
    return reader.getCurrentValueDictionaryID();
  }

  private Dictionary entries() {
    return requireNonNull(dictionary);
  }

  // A decoder calls one of these, once.

  boolean getBoolean() {
    return pages.isInDictionary() ? entries().decodeToBoolean(entry()) : reader.getBoolean();
  }

  int getInteger() {
    ByteBuffer plain = pages.plainValues();
    if (plain != null) {
      return plain.getInt();
    }
    return pages.isInDictionary() ? entries().decodeToInt(entry()) : reader.getInteger();
  }

  long getLong() {
    ByteBuffer plain = pages.plainValues();
    if (plain != null) {
      return plain.getLong();
    }
    return pages.isInDictionary() ? entries().decodeToLong(entry()) : reader.getLong();
  }

  float getFloat() {
    ByteBuffer plain = pages.plainValues();
    if (plain != null) {
      return plain.getFloat();
    }
    return pages.isInDictionary() ? entries().decodeToFloat(entry()) : reader.getFloat();
  }

  double getDouble() {
    ByteBuffer plain = pages.plainValues();
    if (plain != null) {
      return plain.getDouble();
    }
    return pages.isInDictionary() ? entries().decodeToDouble(entry()) : reader.getDouble();
  }

  byte[] getBytes() {
    ByteBuffer plain = pages.plainValues();
    if (plain == null) {
      Binary value =
          pages.isInDictionary() ? entries().decodeToBinary(entry()) : reader.getBinary();
      size.checkRoom(value.length());
      return value.getBytes();
    }
    int length = fixedLength < 0 ? plain.getInt() : fixedLength;
    if (length < 0 || length > plain.remaining()) {
      throw new BufferUnderflowException();
    }
    size.checkRoom(length);
    byte[] bytes = new byte[length];
    plain.get(bytes);
    return bytes;
  }

  /** With this the reader gives the numbers of a dictionary's entries, and not their values. */
  private final class DictionaryTaker extends PrimitiveConverter {
    @Override
    public boolean hasDictionarySupport() {
      return true;
    }

    @Override
    public void setDictionary(Dictionary entries) {
      dictionary = entries;
      decoded = new Object[entries.getMaxId() < MOST_REMEMBERED ? entries.getMaxId() + 1 : 0];
    }
  }
}
