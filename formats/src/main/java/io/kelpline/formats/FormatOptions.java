package io.kelpline.formats;

import static com.google.common.base.Preconditions.checkArgument;

import io.kelpline.core.options.Option;
import io.kelpline.formats.schema.Hint;
import io.kelpline.formats.schema.Names;
import io.kelpline.formats.schema.Types;
import io.kelpline.formats.spelling.TimeSpelling;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The options that decide how a file becomes rows. */
public final class FormatOptions {
  /** What becomes of a field that the table has no column for. */
  public enum Evolution {
    ADD_NEW_COLUMNS,
    RESCUE,
    FAIL_ON_NEW_COLUMNS
  }

  /** Where the cells are that a header has no names for. */
  public enum Side {
    FIRST,
    LAST
  }

  /** The value of {@link #SEP} for a file of one column. No cell is parted by a line end. */
  public static final String NO_SEPARATOR = "\n";

  private static final String DDL =
      "columns with Delta types, such as 'id BIGINT, `Ship To` STRING'";

  public static final Option<Format> FORMAT =
      Option.choice(
          "format",
          Format.class,
          null,
          "The files' format. Unset, it is the commonest in the first batch, manifests aside.");
  public static final Option<StructType> SCHEMA =
      new Option<>(
          "schema",
          null,
          DDL,
          Types::parseColumns,
          "The columns that the table starts with, and the order of cells in CSV without a header.");
  public static final Option<List<Hint>> SCHEMA_HINTS =
      new Option<>(
          "schemaHints",
          null,
          "columns with Delta types, such as 'id BIGINT, `Ship To` STRING, user.age INT'",
          FormatOptions::hints,
          "Fixes the types of some columns, and leaves the others to inference.");
  public static final Option<Boolean> INFER_COLUMN_TYPES =
      Option.flag(
          "inferColumnTypes",
          false,
          "Gives new CSV, sheet, XML and folder columns the type of their values, instead of text.");
  public static final Option<Evolution> SCHEMA_EVOLUTION_MODE =
      Option.choice(
          "schemaEvolutionMode",
          Evolution.class,
          Evolution.ADD_NEW_COLUMNS,
          "Whether a new field becomes a column, goes to _rescued_data, or fails its file.");
  public static final Option<Integer> MAX_COLUMNS =
      Option.count(
          "maxColumns",
          1000,
          "Once the table has this many columns, nested ones included, new fields are rescued.");

  public static final Option<Charset> ENCODING =
      new Option<>(
          "encoding",
          "UTF-8",
          "a character set such as UTF-8 or windows-1252",
          Charset::forName,
          "The encoding of text files that have no byte order mark.");
  public static final Option<String> SEP =
      new Option<>(
          "sep",
          null,
          "one or more characters, such as ; or \\t, or none",
          FormatOptions::separator,
          "What separates CSV cells. Unset, a comma, semicolon, tab or | is detected in each file.");
  public static final Option<Boolean> HEADER =
      Option.flag("header", true, "Whether CSV files and sheets name their columns.");
  public static final Option<Integer> HEADER_ROWS =
      Option.count(
          "headerRows",
          1,
          "How many rows the header takes. The first names the columns; the others, such as units, are left out.");
  public static final Option<Integer> SKIP_ROWS =
      lines(
          "skipRows",
          "How many lines precede the header, blank ones included. Unset, the header is looked for.");
  public static final Option<Integer> SKIP_FOOTER =
      lines(
          "skipFooter",
          "How many lines follow the data, up to the last that is not blank. With 0, no row is taken for a total or a second table.");
  public static final Option<Side> UNNAMED_COLUMN =
      Option.choice(
          "unnamedColumn",
          Side.class,
          null,
          "Which cells have no name, where the rows are longer than the header. Unset, such a file fails.");
  public static final Option<String> SHEET =
      Option.text(
          "sheet",
          null,
          "The name of the workbook's sheet to read, or its position from 1. Unset, the only one with data.");
  public static final Option<String> ROW_TAG =
      Option.text("rowTag", null, "The XML element that is a row.");
  public static final Option<String> ATTRIBUTE_PREFIX =
      Option.text(
          "attributePrefix", "_", "What precedes an XML attribute's name in its column's name.");
  public static final Option<String> VALUE_TAG =
      Option.text(
          "valueTag",
          "_VALUE",
          "The field for the text of an XML element that has attributes or children too.");
  public static final Option<String> QUOTE =
      character("quote", "\"", "What encloses a CSV cell. Empty turns quoting off.");
  public static final Option<String> ESCAPE =
      character(
          "escape", null, "What precedes a quote within a quoted CSV cell. Unset, a second quote.");
  public static final Option<String> COMMENT =
      character("comment", null, "CSV lines that start with this character are left out.");
  public static final Option<String> NULL_VALUE =
      Option.text("nullValue", null, "A cell or XML value with this text is null.");
  public static final Option<Boolean> IGNORE_LEADING_WHITE_SPACE =
      new Option<>(
          "ignoreLeadingWhiteSpace",
          null,
          "true or false",
          HEADER.parser(),
          "Drops spaces before a CSV cell. Unset, only if the header has one after each separator.");
  public static final Option<Boolean> IGNORE_TRAILING_WHITE_SPACE =
      Option.flag("ignoreTrailingWhiteSpace", false, "Drops spaces after an unquoted CSV cell.");

  public static final Option<String> DATE_FORMAT =
      new Option<>(
          "dateFormat",
          null,
          "a pattern such as dd/MM/yyyy",
          TimeSpelling::checkPattern,
          "How dates are written, where that is ambiguous or unusual.");
  public static final Option<String> TIMESTAMP_FORMAT =
      new Option<>(
          "timestampFormat",
          null,
          "a pattern such as dd/MM/yyyy HH:mm:ss",
          TimeSpelling::checkPattern,
          "How timestamps are written, where that is ambiguous or unusual.");
  public static final Option<ZoneId> TIME_ZONE =
      new Option<>(
          "timeZone",
          "UTC",
          "a time zone such as Europe/Oslo or +02:00",
          FormatOptions::zone,
          "The zone of timestamps that name none.");
  public static final Option<Locale> LOCALE =
      new Option<>(
          "locale",
          null,
          "a language tag such as en-US or de-DE",
          FormatOptions::locale,
          "Decides whether 1,234 is a fraction, and the language of month names in dateFormat.");

  public static final Option<Integer> MAX_RECORD_SIZE =
      new Option<>(
          "maxRecordSize",
          "32m",
          "a size of at most 1g",
          FormatOptions::recordSize,
          "A file with a larger line, record or binaryFile content fails.");
  public static final Option<Integer> MAX_NESTING_DEPTH =
      new Option<>(
          "maxNestingDepth",
          "100",
          "a whole number from 1 to 300",
          FormatOptions::depth,
          "A file whose objects and arrays are nested deeper fails.");
  public static final Option<Integer> MAX_EXPANSION =
      Option.count(
          "maxExpansion",
          1000,
          "An archive that unpacks to over 64 MB and over this many times its size fails.");

  public static final Option<Double> MAX_RESCUED_SHARE =
      new Option<>(
          "maxRescuedShare",
          null,
          "a number from 0 to 1, such as 0.1",
          FormatOptions::share,
          "A file fails if a greater share of its rows would be rescued. Unset, 0.5 once three rows are faulty.");

  /**
   * Set for a Spark query that gives its schema, never by a user. Its mode is then rescue, though
   * not by choice.
   */
  public static final Option<Boolean> SCHEMA_IS_FIXED =
      Option.flag("schemaIsFixed", false, "The schema is all that the query takes.");

  public static final List<Option<?>> ALL =
      List.of(
          FORMAT,
          SCHEMA,
          SCHEMA_HINTS,
          INFER_COLUMN_TYPES,
          SCHEMA_EVOLUTION_MODE,
          MAX_COLUMNS,
          ENCODING,
          SEP,
          HEADER,
          HEADER_ROWS,
          SKIP_ROWS,
          SKIP_FOOTER,
          UNNAMED_COLUMN,
          QUOTE,
          ESCAPE,
          COMMENT,
          NULL_VALUE,
          IGNORE_LEADING_WHITE_SPACE,
          IGNORE_TRAILING_WHITE_SPACE,
          SHEET,
          ROW_TAG,
          ATTRIBUTE_PREFIX,
          VALUE_TAG,
          DATE_FORMAT,
          TIMESTAMP_FORMAT,
          TIME_ZONE,
          LOCALE,
          MAX_RECORD_SIZE,
          MAX_NESTING_DEPTH,
          MAX_EXPANSION,
          MAX_RESCUED_SHARE);

  private static final List<Option<?>> SHAPE_THE_TABLE =
      List.of(SCHEMA, SCHEMA_HINTS, INFER_COLUMN_TYPES, SCHEMA_EVOLUTION_MODE, MAX_COLUMNS);

  /** Those that can differ from file to file within one table. */
  public static final List<Option<?>> FOR_ONE_FILE =
      ALL.stream().filter(option -> !SHAPE_THE_TABLE.contains(option)).toList();

  private FormatOptions() {}

  private static List<Hint> hints(String ddl) {
    List<Hint> hints = Hint.parseAll(ddl);
    checkArgument(hints.stream().map(Hint::step).noneMatch(Names::isOwn));
    return hints;
  }

  private static Option<String> character(
      String name, @Nullable String byDefault, String description) {
    return new Option<>(
        name,
        byDefault,
        "one ASCII punctuation mark, or empty",
        text -> {
          checkArgument(text.matches("\\p{Punct}?"));
          return text;
        },
        description);
  }

  private static Option<Integer> lines(String name, String description) {
    return new Option<>(
        name,
        null,
        "a whole number, 0 or more",
        text -> {
          int lines = Integer.parseInt(text);
          checkArgument(lines >= 0);
          return lines;
        },
        description);
  }

  private static double share(String text) {
    double share = Double.parseDouble(text);
    checkArgument(share >= 0 && share <= 1);
    return share;
  }

  private static String separator(String text) {
    if (text.equalsIgnoreCase("none")) {
      return NO_SEPARATOR;
    }
    String separator = text.equalsIgnoreCase("tab") ? "\t" : StringEscapeUtils.unescapeJava(text);
    checkArgument(separator.matches("[^\\r\\n\"\\x00]{1,8}"));
    return separator;
  }

  private static ZoneId zone(String text) {
    try {
      return ZoneId.of(text).normalized();
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(e);
    }
  }

  private static Locale locale(String text) {
    Locale locale = Locale.forLanguageTag(text.replace('_', '-'));
    checkArgument(List.of(Locale.getISOLanguages()).contains(locale.getLanguage()));
    return locale;
  }

  private static int recordSize(String text) {
    long bytes = Option.bytes("", "", "").parser().apply(text);
    checkArgument(bytes <= 1 << 30);
    return (int) bytes;
  }

  /** A level of a struct is three in the table's schema, whose JSON parsers stop at 1,000. */
  private static int depth(String text) {
    int depth = Integer.parseInt(text);
    checkArgument(depth >= 1 && depth <= 300);
    return depth;
  }
}
