package io.kelpline.formats.text;

import io.kelpline.formats.Part;
import io.kelpline.formats.input.Guard;
import io.kelpline.formats.input.TextBuffer;
import io.kelpline.formats.input.TextFiles;
import io.kelpline.formats.row.FormatReader;
import io.kelpline.formats.row.RowBuilder;
import io.kelpline.formats.schema.Column;
import io.kelpline.formats.value.Scalars;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Each line, a blank one too, is a row with one column, {@code value}. */
public record LineReader(TextFiles files, Scalars scalars) implements FormatReader {
  private static final String COLUMN = "value";

  public static final StructType SCHEMA = new StructType().add(COLUMN, DataTypes.StringType);

  @Override
  public boolean read(Guard file, Part part, RowBuilder rows) throws IOException {
    try (TextBuffer text = files.open(file, part)) {
      while (rows.wantsMore() && text.at(0) != TextBuffer.END) {
        int end = text.lineEnd(0);
        String line = text.text(0, end);
        @Nullable Object[] row = rows.begin();
        Column column = rows.tree().root().findOrPropose(COLUMN);
        if (column == null) {
          rows.rescueColumn(COLUMN, line);
        } else {
          column.store(row, rows.settle(column, scalars.string(column, line), line));
        }
        rows.finish(row);
        if (text.isSeekable() && text.at(end) == TextBuffer.END) {
          rows.endInside(COLUMN);
        }
        text.advance(text.afterLineEnd(end));
      }
      // After a CR, an LF could still come, and would be read as one more line.
      return text.isSeekable() && text.previous() == '\n';
    }
  }

  @Override
  public List<Part> split(Guard file, long targetBytes) throws IOException {
    return files.split(file, targetBytes);
  }
}
