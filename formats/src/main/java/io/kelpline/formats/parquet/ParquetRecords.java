package io.kelpline.formats.parquet;

import io.kelpline.columns.Assembler;
import io.kelpline.columns.Field;
import io.kelpline.columns.Nesting;
import io.kelpline.columns.RowBatch;
import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.limit.RecordSize;
import io.kelpline.formats.parquet.PandasMetadata.RangeIndex;
import io.kelpline.formats.row.RowBuilder;
import io.kelpline.formats.row.TypedColumns;
import io.kelpline.formats.row.TypedRows;
import io.kelpline.formats.value.Scalars;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Hands on a file's rows: column by column where they fit the table, and else one at a time. */
final class ParquetRecords {
  private static final int DECODED_BYTES = 2 * RowBatch.MOST_WEIGHT;
  private static final int LEAST_ROOM = 4 << 10;

  private final List<ColumnDescriptor> columns;
  private final @Nullable RangeIndex index;
  private final Field root;
  private final RecordSize size;
  private final Assembler assembler;
  private final TypedRows byRow;
  private final TypedColumns byColumn;
  private long rowsRead;

  ParquetRecords(ParquetSchema schema, Scalars scalars, RowBuilder rows) {
    Limits limits = rows.limits();
    columns = schema.message().getColumns();
    index = schema.index().orElse(null);
    root = ParquetFields.rootOf(schema, limits);
    size = new RecordSize(limits);
    assembler = new Assembler(root, size::count);
    var stored = (StructType) root.type();
    byRow =
        new TypedRows(
            index == null ? stored : stored.add(index.name(), DataTypes.LongType), scalars, rows);
    byColumn = new TypedColumns(root, scalars, rows);
  }

  boolean wantsMore() {
    return byRow.wantsMore();
  }

  /** Reads a row group, whose first row has this number in the file, counted from 0. */
  void read(List<ParquetPages> pages, long firstRow, long count) throws IOException {
    List<ParquetColumn> chunks = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      chunks.add(new ParquetColumn(columns.get(i), pages.get(i), root.leaves().get(i)));
    }
    long room = Math.max(LEAST_ROOM, DECODED_BYTES / Math.max(1, columns.size()));
    int wanted = RowBatch.MOST_ROWS;
    for (long done = 0; done < count && wantsMore(); ) {
      size.begin(rowsRead + 1);
      int rows = (int) Math.min(wanted, count - done);
      for (ParquetColumn chunk : chunks) {
        rows = chunk.decode(rows, room, size);
      }
      for (ParquetColumn chunk : chunks) {
        chunk.keep(rows);
      }
      if (!Nesting.isSound(root)) {
        throw new IOException("its levels disagree on which structs and arrays a row has");
      } else if (index != null || !byColumn.add(rows)) {
        addOneByOne(firstRow + done, rows);
      }
      done += rows;
      rowsRead += rows;
      // Or the other columns would decode far ahead of one with large values, again and again.
      wanted = Math.min(RowBatch.MOST_ROWS, 2 * rows);
    }
    for (ParquetColumn chunk : chunks) {
      if (wantsMore() && chunk.hasMore()) {
        throw leftOver();
      }
    }
  }

  private void addOneByOne(long firstRow, int count) throws IOException {
    assembler.rewind();
    for (int i = 0; i < count && wantsMore(); i++) {
      size.begin(rowsRead + i + 1);
      @Nullable Object[] row = assembler.next();
      if (index != null) {
        row = Arrays.copyOf(row, row.length + 1);
        row[row.length - 1] = index.at(firstRow + i);
      }
      byRow.add(row);
    }
    if (wantsMore() && assembler.hasMore()) {
      throw leftOver();
    }
  }

  private static IOException leftOver() {
    return new IOException("a column has more values than its row group has rows");
  }
}
