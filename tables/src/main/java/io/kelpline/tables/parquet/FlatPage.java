package io.kelpline.tables.parquet;

import java.io.IOException;
import java.util.BitSet;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.schema.PrimitiveType;

/** All but the values of one page of a {@link FlatColumn} after another. */
final class FlatPage {
  private final PageWriter pages;
  private final PageBounds bounds;
  private final BitSet nulls = new BitSet();
  private int rows;

  FlatPage(PrimitiveType stored, PageWriter pages) {
    this.pages = pages;
    bounds = new PageBounds(stored);
  }

  /** Once is enough for a value that repeats. */
  void bound(Object value) {
    bounds.add(value);
  }

  void endRow(boolean isNull) {
    if (isNull) {
      nulls.set(rows);
    }
    rows++;
  }

  int rows() {
    return rows;
  }

  void end(BytesInput values, Encoding encoding) throws IOException {
    BytesInput presence = RunLengths.encode(1, rows, row -> nulls.get(row) ? 0 : 1);
    endAs(BytesInput.concat(BytesInput.fromInt((int) presence.size()), presence, values), encoding);
  }

  /** With a content that has the nulls already. */
  void endAs(BytesInput content, Encoding encoding) throws IOException {
    pages.writePage(
        content,
        rows,
        rows,
        bounds.take(nulls.cardinality()),
        Encoding.RLE,
        Encoding.RLE,
        encoding);
    nulls.clear();
    rows = 0;
  }
}
