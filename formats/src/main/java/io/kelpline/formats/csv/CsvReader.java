package io.kelpline.formats.csv;

import io.kelpline.core.options.Options;
import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.Part;
import io.kelpline.formats.input.Guard;
import io.kelpline.formats.input.TextBuffer;
import io.kelpline.formats.input.TextFiles;
import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.row.FormatReader;
import io.kelpline.formats.row.RowBuilder;
import io.kelpline.formats.schema.Column;
import io.kelpline.formats.schema.Names;
import io.kelpline.formats.value.Misfit;
import io.kelpline.formats.value.Scalars;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Reads CSV, matching cells to columns by the header's names. */
public final class CsvReader implements FormatReader {
  private static final String SHORT_RECORD = "_short_record";

  private final TextFiles files;
  private final CsvHeaders headers;
  private final Scalars scalars;
  private final Scalars semicolonScalars;
  private final List<String> schemaNames;
  private final boolean hasHeader;
  private final @Nullable String nullValue;
  private @Nullable Column indexed;
  private final Map<String, String> namesByLooseKey = new HashMap<>();

  public CsvReader(Options options, TextFiles files, Scalars scalars, StructType schema) {
    this.files = files;
    this.scalars = scalars;
    semicolonScalars = scalars.distrustingPoint();
    headers = new CsvHeaders(options);
    schemaNames = List.of(schema.fieldNames());
    hasHeader = options.get(FormatOptions.HEADER);
    nullValue = options.find(FormatOptions.NULL_VALUE).orElse(null);
  }

  @Override
  public boolean read(Guard file, Part part, RowBuilder rows) throws IOException {
    index(rows.tree().root());
    Predicate<String> known = name -> namesByLooseKey.containsKey(Names.looseKey(name));
    CsvLayout layout = null;
    if (part.from() > 0 || part.to() < file.size()) {
      try (TextBuffer head = files.openHead(file)) {
        layout = headers.find(head, file.path(), known);
      }
    }
    try (TextBuffer text = files.open(file, part)) {
      if (layout == null) {
        layout = headers.find(text, file.path(), known);
      }
      if (part.from() == 0) {
        if (layout.length() > 0 && text.at(layout.length() - 1) == TextBuffer.END) {
          return false;
        }
        text.advance(layout.length());
      }
      String firstLine = text.line(0);
      Body body = new Body(layout, text, rows);
      body.readAll();
      if (part.from() == 0 && rows.hasOnlyBadRecords()) {
        throw new BrokenFileException(
            "from %s on, every row has text after a closing quote. If quotes are escaped with a backslash, set escape=\\; if they are plain text, set quote to nothing; then run `kelpline retry`.",
            firstLine);
      }
      // All parts of one version see the same first rows; a version that is longer may see more.
      return text.isSeekable()
          && (body.isSettled() || part.to() < file.size())
          && (text.previous() == '\n' || text.previous() == '\r');
    }
  }

  @Override
  public List<Part> split(Guard file, long targetBytes) throws IOException {
    return files.split(file, targetBytes);
  }

  private void index(Column root) {
    if (root != indexed) {
      indexed = root;
      namesByLooseKey.clear();
      for (Column column : root.fields()) {
        if (!Names.isOwn(column.name())) {
          namesByLooseKey.putIfAbsent(Names.looseKey(column.name()), column.name());
        }
      }
    }
  }

  private static String positionalName(int index) {
    return "_c" + index;
  }

  /** The data rows of one part. */
  private final class Body {
    private final CsvLayout layout;
    private final TextBuffer text;
    private final RowBuilder rows;
    private final Column root;
    private final Scalars values;
    private final List<String> names;
    private final List<@Nullable Column> columns = new ArrayList<>();
    private final List<Scalars> spellings = new ArrayList<>();
    private final RepeatedHeaders laterHeaders;
    private final int fullWidth;
    private boolean sawAmbiguity;

    Body(CsvLayout layout, TextBuffer text, RowBuilder rows) {
      this.layout = layout;
      this.text = text;
      this.rows = rows;
      root = rows.tree().root();
      values = layout.dialect().separator().equals(";") ? semicolonScalars : scalars;
      List<String> given = hasHeader ? layout.names() : schemaNames;
      names = distinctNames(given);
      int width = 0;
      for (int i = 0; i < given.size(); i++) {
        Column column = root.findOrPropose(names.get(i));
        if (!given.get(i).isEmpty()) {
          width = i + 1;
          if (column != null && column.isFresh() && !values.infersTypes()) {
            column.want(DataTypes.StringType);
          }
        }
        // A column that has no type yet is looked up again when it has a value.
        columns.add(root.find(names.get(i)));
        spellings.add(spelling(i, column));
      }
      fullWidth = width;
      laterHeaders = new RepeatedHeaders(layout.names());
    }

    private Scalars spelling(int index, @Nullable Column column) {
      return column == null ? values : values.learningFrom(column, () -> examples(index, column));
    }

    /**
     * A column of whole numbers cannot show a decimal mark, so those with fractions speak for it.
     */
    private List<String> examples(int index, Column column) {
      List<String> examples = new ArrayList<>(layout.firstValues(index));
      for (int i = 0; column.kind().isInteger() && i < names.size(); i++) {
        Column other = root.find(names.get(i));
        if (other != null && other.kind().isNumber() && !other.kind().isInteger()) {
          examples.addAll(layout.firstValues(i));
        }
      }
      return examples;
    }

    /** Whether the rows that were read would be read in the same way if more followed. */
    boolean isSettled() {
      return layout.certainty() == CsvLayout.Certainty.ALL
          || (layout.certainty() == CsvLayout.Certainty.HEADER && !sawAmbiguity);
    }

    /** Names the unnamed by position, and numbers repeats without taking another column's name. */
    private List<String> distinctNames(List<String> given) {
      Set<String> inHeader = given.stream().map(Names::key).collect(Collectors.toSet());
      Set<String> taken = new HashSet<>();
      Map<String, Integer> repeats = new HashMap<>();
      List<String> distinct = new ArrayList<>();
      for (String written : given) {
        String base =
            written.isEmpty() ? positionalName(distinct.size()) : Names.makeWayFor(written);
        String spacedOtherwise =
            root.find(base) == null ? namesByLooseKey.get(Names.looseKey(base)) : null;
        if (spacedOtherwise != null && !inHeader.contains(Names.key(spacedOtherwise))) {
          base = spacedOtherwise;
        }
        String name = base;
        while ((!name.equals(written) && inHeader.contains(Names.key(name)))
            || !taken.add(Names.key(name))) {
          name = base + "_" + (1 + repeats.merge(Names.key(base), 1, Integer::sum));
        }
        distinct.add(name);
      }
      return distinct;
    }

    void readAll() throws IOException {
      CsvDialect dialect = layout.dialect();
      while (rows.wantsMore() && text.at(0) != TextBuffer.END) {
        text.advance(text.markAt(0));
        CsvDialect.Extent extent = dialect.extent(text);
        if (extent == null) {
          throw new BrokenFileException(
              "a quote in the row at %s is never closed. Send the whole file again. Or, if quotes are escaped with a backslash, as by Spark, set escape=\\; if they are plain text, set quote to nothing; then run `kelpline retry`.",
              text.line(0));
        } else if (extent.malformed()) {
          rows.badRecord(text.text(0, extent.end()));
        } else {
          @Nullable String[] cells = dialect.cells(text, extent.end());
          if (cells.length > 0 && !repeatsHeader(cells)) {
            addRow(cells, extent.end());
          }
        }
        text.advance(text.afterLineEnd(extent.end()));
      }
    }

    private boolean repeatsHeader(@Nullable String[] cells) {
      RepeatedHeaders.Match match = laterHeaders.match(cells);
      if (match == RepeatedHeaders.Match.OTHER_COLUMNS) {
        throw new BrokenFileException(
            "%s is a second header, with other columns or in another order. Send the files that were joined here one by one.",
            text.line(0));
      }
      return match == RepeatedHeaders.Match.SAME_COLUMNS;
    }

    private void addRow(@Nullable String[] cells, int end) throws IOException {
      if (hasHeader && names.isEmpty()) {
        throw new BrokenFileException(
            "no header ends within the first 128 KB, though %s has cells. Remove what precedes the header, and send the file again.",
            text.line(0));
      }
      @Nullable Object[] row = rows.begin();
      for (int i = 0; i < cells.length; i++) {
        String cell = cells[i];
        if (cell == null || cell.equals(nullValue)) {
          continue;
        }
        Column column = i < columns.size() ? columns.get(i) : null;
        if (column == null) {
          String name = i < names.size() ? names.get(i) : positionalName(i);
          column = i < names.size() || names.isEmpty() ? root.findOrPropose(name) : null;
          if (column == null) {
            rows.rescueText(name, cell);
            continue;
          }
        }
        Object value = (i < spellings.size() ? spellings.get(i) : values).cell(column, cell);
        sawAmbiguity |= value instanceof Misfit misfit && misfit.why() != null;
        column.store(row, rows.settle(column, value, cell));
      }
      if (cells.length < fullWidth) {
        // Nothing says that the missing cells are the last ones.
        rows.rescueText(SHORT_RECORD, text.text(0, end));
      }
      rows.finish(row);
    }
  }
}
