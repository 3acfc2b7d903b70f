package io.kelpline.formats.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.kelpline.formats.Part;
import io.kelpline.formats.input.Guard;
import io.kelpline.formats.input.Ranges;
import io.kelpline.formats.input.TextBuffer;
import io.kelpline.formats.input.TextFiles;
import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.row.FormatReader;
import io.kelpline.formats.row.RowBuilder;
import io.kelpline.formats.schema.ColumnTree;
import io.kelpline.formats.schema.Names;
import io.kelpline.formats.value.Scalars;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads JSON objects: one a line, back to back, pretty-printed or in arrays. */
public final class JsonReader implements FormatReader {
  private static final int PEEK = 64 << 10;

  private final TextFiles files;
  private final Scalars scalars;

  private final JsonFactory factory;

  // The keys that files have had, for as long as their columns stay the same.
  private @Nullable ColumnTree tree;
  private JsonKey keys = new JsonKey();

  public JsonReader(TextFiles files, Scalars scalars, Limits limits) {
    this.files = files;
    this.scalars = scalars;

    factory = factory(limits);
  }

  public static JsonFactory factory(Limits limits) {
    return new JsonFactoryBuilder()
        .disable(JsonFactory.Feature.CHARSET_DETECTION)
        .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
        .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
        .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
        .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
        .streamReadConstraints(
            StreamReadConstraints.builder()
                .maxNestingDepth(limits.depth())
                .maxStringLength(Integer.MAX_VALUE)
                .maxNumberLength(Integer.MAX_VALUE)
                .build())
        .build();
  }

  @Override
  public boolean read(Guard file, Part part, RowBuilder rows) throws IOException {
    if (!rows.tree().equals(tree)) {
      tree = rows.tree();
      keys = new JsonKey();
    }
    try (TextBuffer text = files.open(file, part);
        JsonRecords records = new JsonRecords(text, factory, keys, scalars, rows)) {
      boolean atBoundary = records.readAll();
      if (part.from() == 0 && rows.hasOnlyBadRecords()) {
        throw new BrokenFileException(
            "it holds no valid JSON object: %s. Send objects, one after another or in an array, or set the right format.",
            records.firstFault());
      }
      return atBoundary && text.isSeekable();
    }
  }

  @Override
  public List<Part> split(Guard file, long targetBytes) throws IOException {
    // An array or pretty-printed objects would be cut within a record, and read again as a whole.
    String firstLine =
        new String(Ranges.head(file, PEEK), StandardCharsets.UTF_8)
            .strip()
            .lines()
            .findFirst()
            .orElse("");
    return Names.SPACE.trimFrom(firstLine).matches("(?s)\\[.*|.*[{\\[,]")
        ? List.of(new Part(0, file.size()))
        : files.split(file, targetBytes);
  }
}
