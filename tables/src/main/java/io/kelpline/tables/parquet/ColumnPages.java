package io.kelpline.tables.parquet;

import io.kelpline.columns.PlainValues;
import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Puts one column's pages together, from their levels, values and statistics. */
final class ColumnPages {
  private final PageWriter writer;

  private final PageBounds bounds;
  private final PageLevels levels;
  private final boolean holdsBits;

  ColumnPages(ColumnDescriptor column, PageWriter writer) {
    this.writer = writer;

    bounds = new PageBounds(column.getPrimitiveType());
    levels = new PageLevels(column);
    holdsBits = column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.BOOLEAN;
  }

  /** Those of the current page. */
  PageLevels levels() {
    return levels;
  }

  /** Leaves {@code values} empty. */
  void endPlainPage(PlainValues values) throws IOException {
    bounds.add(values.array(), 0, values.size());

    if (holdsBits) {
      values.packBits();
    }
    write(values, Encoding.PLAIN);
    values.clear();
  }

  void endNumberedPage(ValueDictionary dictionary) throws IOException {
    var numbers = new PlainValues();
    dictionary.takePage(numbers, bounds);
    write(numbers, ValueDictionary.ENCODING);
  }

  /** For a plain page that is there already, and whose values start within {@code content}. */
  void endKnownPage(byte[] content, int valuesFrom, BytesInput known) throws IOException {
    bounds.add(content, valuesFrom, content.length);
    write(levels.take(), known, Encoding.PLAIN);
  }

  void endDictionary(ValueDictionary dictionary) throws IOException {
    writer.writeDictionaryPage(dictionary.entries());
  }

  /** Of the pages that have ended. */
  long storedBytes() {
    return writer.getMemSize();
  }

  private void write(PlainValues values, Encoding encoding) throws IOException {
    PageLevels.Encoded head = levels.take();
    int start = head.bytes().size();
    byte[] content = new byte[Math.addExact(start, values.size())];
    System.arraycopy(head.bytes().array(), 0, content, 0, start);
    System.arraycopy(values.array(), 0, content, start, values.size());
    write(head, BytesInput.from(content), encoding);
  }

  private void write(PageLevels.Encoded head, BytesInput content, Encoding encoding)
      throws IOException {
    Statistics<?> statistics = bounds.take(head.nulls());
    writer.writePage(
        content, head.places(), head.rows(), statistics, Encoding.RLE, Encoding.RLE, encoding);
  }
}
