package io.kelpline.tables.parquet;

import java.io.IOException;
import java.util.Set;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * One row group's pages of a top-level column of a common type, through a dictionary for as long as
 * that pays. A value that a file gives to all its rows, such as its path, costs next to nothing.
 */
final class FlatColumn {
  static final int PAGE_BYTES = 256 << 10;
  private static final int PAGE_ROWS = 20_000;
  private static final Set<DataType> TYPES =
      Set.of(
          DataTypes.StringType,
          DataTypes.LongType,
          DataTypes.TimestampType,
          DataTypes.TimestampNTZType,
          DataTypes.IntegerType,
          DataTypes.DateType,
          DataTypes.DoubleType);

  private final int position;
  private final DataType type;
  private final PageWriter pages;
  private final FlatPage page;
  private final PlainValues plain = new PlainValues();

  private @Nullable ValueDictionary dictionary = new ValueDictionary();
  private boolean isFirstPage = true;

  FlatColumn(int position, DataType type, PrimitiveType stored, PageWriter pages) {
    this.position = position;
    this.type = type;
    this.pages = pages;
    page = new FlatPage(stored, pages);
  }

  static boolean takes(StructField field) {
    return field.nullable() && TYPES.contains(field.dataType());
  }

  void write(InternalRow row) throws IOException {
    // Any other row lies in a buffer that its reader uses again.
    Object value =
        row instanceof GenericInternalRow fresh
            ? fresh.values()[position]
            : InternalRow.copyValue(row.get(position, type));
    if (value != null) {
      add(value);
    }
    page.endRow(value == null);
    if (page.rows() == PAGE_ROWS
        || (dictionary == null ? plain.size() >= PAGE_BYTES : dictionary.isFull())) {
      endPage();
    }
  }

  private void add(Object value) {
    if (dictionary == null) {
      plain.add(value);
      page.bound(value);
    } else if (!dictionary.repeats(value)) {
      dictionary.add(value);
      page.bound(value);
    }
  }

  long pageBytes() {
    return pages.getMemSize();
  }

  long bufferedBytes() {
    return pageBytes() + plain.size() + (dictionary == null ? 0 : dictionary.weight());
  }

  void finish() throws IOException {
    if (page.rows() > 0) {
      endPage();
    }
    endDictionary();
  }

  /** Possible until the first page has ended. */
  void dropDictionaryUnlessItPays() {
    if (isFirstPage && dictionary != null && !dictionary.pays()) {
      dictionary.spellOutPage(plain);
      dictionary = null;
    }
  }

  private void endPage() throws IOException {
    dropDictionaryUnlessItPays();
    if (dictionary == null) {
      page.end(plain.bytes(), Encoding.PLAIN);
    } else {
      page.end(dictionary.takePage(), ValueDictionary.ENCODING);
    }
    if (dictionary != null && dictionary.isFull()) {
      endDictionary();
    }
    plain.clear();
    isFirstPage = false;
  }

  private void endDictionary() throws IOException {
    if (dictionary != null) {
      pages.writeDictionaryPage(dictionary.entries());
      dictionary = null;
    }
  }
}
