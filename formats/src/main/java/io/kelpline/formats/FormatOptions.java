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

  private static final String DDL =
      "columns with Delta types, such as 'id BIGINT, `Ship To` STRING'";

  public static final Option<Format> FORMAT =
      Option.choice(
          "format",
          Format.class,
          null,
          "The files' format. Unset, it is the commonest by extension in the first batch, manifests aside.");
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
          "Gives new CSV and folder columns the type of their values, instead of text.");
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
          "one or more characters, such as ; or \\t",
          FormatOptions::separator,
          "What separates CSV cells. Unset, a comma, semicolon, tab or | is detected in each file.");
  public static final Option<Boolean> HEADER =
      Option.flag("header", true, "Whether CSV files name their columns.");
  public static final Option<String> QUOTE =
      character("quote", "\"", "What encloses a CSV cell. Empty turns quoting off.");
  public static final Option<String> ESCAPE =
      character(
          "escape", null, "What precedes a quote within a quoted CSV cell. Unset, a second quote.");
  public static final Option<String> COMMENT =
      character("comment", null, "CSV lines that start with this character are left out.");
  public static final Option<String> NULL_VALUE =
      Option.text("nullValue", null, "A CSV cell with this text is null, as an empty one is.");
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
          QUOTE,
          ESCAPE,
          COMMENT,
          NULL_VALUE,
          IGNORE_LEADING_WHITE_SPACE,
          IGNORE_TRAILING_WHITE_SPACE,
          DATE_FORMAT,
          TIMESTAMP_FORMAT,
          TIME_ZONE,
          LOCALE,
          MAX_RECORD_SIZE,
          MAX_NESTING_DEPTH,
          MAX_EXPANSION);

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

  private static String separator(String text) {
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
