package io.kelpline.formats.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.kelpline.formats.Drift;
import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.row.FolderColumns;
import io.kelpline.formats.row.RowBuilder;
import io.kelpline.formats.schema.Column;
import io.kelpline.formats.schema.ColumnTree;
import io.kelpline.formats.value.Misfit;
import io.kelpline.formats.value.Scalars;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Fits single JSON values, which stand in no file, to columns that do not change. */
public final class JsonFragments {
  private final JsonFactory factory = JsonReader.factory(Limits.NONE);
  private final Scalars scalars;
  private final RowBuilder rows;

  public JsonFragments(ColumnTree frozen, Scalars scalars) {
    this.scalars = scalars;
    rows =
        new RowBuilder(
            frozen, new FolderColumns("", scalars), Drift.RESCUE, Limits.NONE, 0, row -> {});
  }

  /** A value or a {@link Misfit}. An object or array fits only if all that is in it does. */
  public @Nullable Object fit(Column column, String json) {
    try (JsonParser parser = factory.createParser(json)) {
      if (parser.nextToken() == null) {
        return Misfit.PLAIN;
      }
      rows.begin();
      Object value = new JsonValues(scalars, rows, parser).fit(column, parser.currentToken());
      return rows.hasRescuedData() || parser.nextToken() != null ? Misfit.PLAIN : value;
    } catch (IOException notJson) {
      return Misfit.PLAIN;
    }
  }
}
