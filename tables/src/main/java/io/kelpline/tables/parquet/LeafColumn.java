package io.kelpline.tables.parquet;

import static com.google.common.base.Preconditions.checkArgument;

import io.kelpline.columns.Leaf;
import io.kelpline.columns.PlainValues;
import java.io.IOException;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * One row group's values of a primitive column at any depth, through a dictionary for as long as
 * that pays.
 */
final class LeafColumn {
  private static final int PAGE_BYTES = 256 << 10;
  private static final int PAGE_PLACES = 20_000;

  private final ColumnPages pages;
  private final int width;
  private final int definition;
  private final PlainValues plain = new PlainValues();
  private @Nullable ValueDictionary dictionary;
  private boolean isFirstPage = true;

  LeafColumn(ColumnDescriptor column, ColumnPages pages) {
    this.pages = pages;
    PrimitiveType type = column.getPrimitiveType();
    width = PlainValues.widthOf(type);
    definition = column.getMaxDefinitionLevel();
    boolean mayRepeat =
        switch (type.getPrimitiveTypeName()) {
          case INT32, INT64, FLOAT, DOUBLE -> true;
          case BINARY -> type.getLogicalTypeAnnotation() != null;
          case BOOLEAN, FIXED_LEN_BYTE_ARRAY, INT96 -> false;
        };
    dictionary = mayRepeat ? new ValueDictionary() : null;
  }

  void add(Leaf rows) throws IOException {
    checkArgument(
        rows.width() == width && rows.definition() == definition, "Rows of another schema");
    pages.levels().add(rows.levels());
    if (dictionary != null) {
      dictionary.addAll(rows);
      if (dictionary.isHopeless()) {
        dropDictionaryUnlessItPays();
      }
    } else {
      rows.spellOut(plain);
    }
    if (pages.levels().size() >= PAGE_PLACES
        || (dictionary == null ? plain.size() >= PAGE_BYTES : dictionary.isFull())) {
      endPage();
    }
  }

  long storedBytes() {
    return pages.storedBytes();
  }

  long weight() {
    return storedBytes()
        + pages.levels().weight()
        + plain.size()
        + (dictionary == null ? 0 : dictionary.weight());
  }

  void finish() throws IOException {
    if (pages.levels().size() > 0) {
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
      pages.endPlainPage(plain);
    } else {
      pages.endNumberedPage(dictionary);
      if (dictionary.isFull()) {
        endDictionary();
      }
    }
    isFirstPage = false;
  }

  private void endDictionary() throws IOException {
    if (dictionary != null) {
      pages.endDictionary(dictionary);
      dictionary = null;
    }
  }
}
