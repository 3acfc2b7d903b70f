package io.kelpline.formats.value;

import io.kelpline.columns.Field;
import io.kelpline.core.options.Options;
import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.input.Phrase;
import io.kelpline.formats.schema.Column;
import io.kelpline.formats.schema.Kind;
import io.kelpline.formats.schema.Names;
import io.kelpline.formats.spelling.IsoTimes;
import io.kelpline.formats.spelling.NumberSpelling;
import io.kelpline.formats.spelling.NumberSpelling.Amount;
import io.kelpline.formats.spelling.NumberSpelling.NoAmount;
import io.kelpline.formats.spelling.TimeSpelling;
import io.kelpline.formats.spelling.TimeSpelling.Moment;
import io.kelpline.formats.spelling.TimeSpelling.NoMoment;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Puts texts, truth values and moments into columns. Each result is a value or a {@link Misfit}.
 */
public final class Scalars {
  private static final Misfit AMBIGUOUS_NUMBER =
      Misfit.ambiguous("The number is ambiguous: set locale, such as en-US or de-DE.");
  private static final Misfit AMBIGUOUS_DATE =
      Misfit.ambiguous(
          "The date is ambiguous: set dateFormat or timestampFormat, such as dd/MM/yyyy.");
  private static final Misfit AGAINST_PATTERN =
      Misfit.ambiguous(
          "The date matches neither dateFormat nor timestampFormat: set one that does.");
  private static final Misfit AMBIGUOUS_TIME =
      Misfit.ambiguous("The clocks change at that time in timeZone: it needs an offset.");
  private static final Phrase TRUE = Phrase.of("true");
  private static final Phrase FALSE = Phrase.of("false");
  private static final Set<String> YES = Set.of("true", "t", "yes", "y", "1");
  private static final Set<String> NO = Set.of("false", "f", "no", "n", "0");
  private static final Pattern CODE = Pattern.compile("\\+|-?0\\d|\\d+[eE]\\d+$");

  private final NumberSpelling numbers;
  private final TimeSpelling times;
  private final ZoneId zone;
  private final long fixedOffset;
  private final boolean infers;
  private @Nullable Scalars neutral;

  public Scalars(Options options) {
    this(
        NumberSpelling.of(options.find(FormatOptions.LOCALE)),
        new TimeSpelling(
            Stream.of(FormatOptions.TIMESTAMP_FORMAT, FormatOptions.DATE_FORMAT)
                .flatMap(option -> options.find(option).stream())
                .toList(),
            options.find(FormatOptions.LOCALE).orElse(Locale.US)),
        options.get(FormatOptions.TIME_ZONE),
        options.get(FormatOptions.INFER_COLUMN_TYPES));
  }

  private Scalars(NumberSpelling numbers, TimeSpelling times, ZoneId zone, boolean infers) {
    this.numbers = numbers;
    this.times = times;
    this.zone = zone;
    fixedOffset =
        zone.normalized() instanceof ZoneOffset fixed ? fixed.getTotalSeconds() : IsoTimes.NONE;
    this.infers = infers;
  }

  /** For files whose semicolons suggest a decimal comma. */
  public Scalars distrustingPoint() {
    return new Scalars(numbers.distrustingPoint(), times, zone, infers);
  }

  /** For numbers and dates that a file held as such, whatever the locale and patterns. */
  public Scalars neutral() {
    if (neutral == null) {
      neutral =
          new Scalars(
              NumberSpelling.of(Optional.empty()),
              new TimeSpelling(List.of(), Locale.US),
              zone,
              infers);
    }
    return neutral;
  }

  /** For a column whose first values may show which mark is the decimal one. */
  public Scalars learningFrom(Column column, Supplier<List<String>> firstValues) {
    if (!column.kind().isNumber() && !(infers && column.isFresh())) {
      return this;
    }
    return new Scalars(numbers.learningFrom(firstValues.get()), times, zone, infers);
  }

  /** Whether a person chose the type of a column that holds cells. */
  private boolean isChosen(Column column) {
    return column.isDeclared() || !infers;
  }

  public boolean infersTypes() {
    return infers;
  }

  /**
   * Adds what {@link #cell} and {@link #string} give for UTF-8 in the usual spelling, without
   * making an object. False for any other. The column must be one that the table has.
   */
  public boolean addUsual(Column column, byte[] text, int from, int to, Field out, int repetition) {
    Kind kind = column.kind();
    if (kind == Kind.STRING) {
      out.leaf().addBytes(text, from, to, repetition);
      return true;
    } else if (kind.isNumber()) {
      boolean mayBeGrouped = numbers.mayGroupWithPoint() && to - from > 4 && text[to - 4] == '.';
      return !mayBeGrouped
          && Numbers.addUsual(column, text, from, to, numbers.usualMark(), out, repetition);
    }
    long value =
        kind == Kind.BOOLEAN ? usualTruth(text, from, to) : usualTime(kind, text, from, to);
    if (value != IsoTimes.NONE) {
      out.leaf().addNumber(value, repetition);
    }
    return value != IsoTimes.NONE;
  }

  private static long usualTruth(byte[] text, int from, int to) {
    boolean isTrue = to - from == TRUE.length();
    Phrase word = isTrue ? TRUE : FALSE;
    return to - from != word.length() || !word.standsAt(text, from, to)
        ? IsoTimes.NONE
        : isTrue ? 1 : 0;
  }

  /** Days or microseconds. */
  private long usualTime(Kind kind, byte[] text, int from, int to) {
    long day =
        kind.isTime() && times.readsIsoFirst() ? IsoTimes.day(text, from, to) : IsoTimes.NONE;
    if (day == IsoTimes.NONE || kind == Kind.DATE) {
      return to - from == IsoTimes.DATE_LENGTH ? day : IsoTimes.NONE;
    }
    int zoneAt = IsoTimes.zoneAt(text, from, to);
    long nanos = IsoTimes.nanoOfDay(text, from, zoneAt);
    long offset;
    if (zoneAt < to) {
      offset = kind == Kind.TIMESTAMP ? IsoTimes.offsetSeconds(text, zoneAt) : IsoTimes.NONE;
    } else {
      offset = kind == Kind.TIMESTAMP ? fixedOffset : 0;
    }
    return nanos == IsoTimes.NONE || nanos % 1000 != 0 || offset == IsoTimes.NONE
        ? IsoTimes.NONE
        : (day * 86_400 - offset) * 1_000_000 + nanos / 1000;
  }

  /**
   * A value without a type of its own: a CSV cell or a folder's name. Blank is null unless text.
   */
  public @Nullable Object cell(Column column, String text) {
    if (column.kind() == Kind.STRING) {
      return UTF8String.fromString(text);
    }
    String bare = Names.SPACE.trimFrom(text);
    if (column.isFresh() && !(infers && bare.isEmpty())) {
      column.want(infers ? typeOf(bare) : DataTypes.StringType);
    }
    return switch (column.kind()) {
      case STRING -> UTF8String.fromString(text);
      case BINARY -> text.getBytes(StandardCharsets.UTF_8);
      default -> bare.isEmpty() ? null : parse(column, bare, isChosen(column));
    };
  }

  /** A value that its file calls a string. */
  public Object string(Column column, String text) {
    if (column.isFresh()) {
      column.want(DataTypes.StringType);
    }
    if (column.kind() == Kind.STRING) {
      return Names.isWellFormed(text) ? UTF8String.fromString(text) : Misfit.PLAIN;
    }
    return parse(column, Names.SPACE.trimFrom(text), column.isDeclared());
  }

  public static Object truth(Column column, boolean value) {
    if (column.isFresh()) {
      column.want(DataTypes.BooleanType);
    }
    return switch (column.kind()) {
      case BOOLEAN -> value;
      case STRING -> UTF8String.fromString(String.valueOf(value));
      default -> Misfit.PLAIN;
    };
  }

  private DataType typeOf(String text) {
    // Dates first: by the user's pattern, 20260304 may be one.
    if (times.readStrictly(text) instanceof Moment moment) {
      return moment.time() == null ? DataTypes.DateType : DataTypes.TimestampType;
    } else if (numbers.isPlain(text)) {
      return Numbers.typeOf(text);
    } else if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return DataTypes.BooleanType;
    } else if (numbers.expectsMarks()
        && !looksLikeCode(text)
        && numbers.read(text) instanceof Amount amount
        && amount.unit().isEmpty()) {
      return Numbers.typeOf(amount.plain());
    }
    return DataTypes.StringType;
  }

  /** A postcode, phone number or hexadecimal id, which would not survive as a number. */
  private static boolean looksLikeCode(String text) {
    return text.length() > Numbers.MAX_LENGTH || CODE.matcher(text).lookingAt();
  }

  /**
   * Where a person chose the column's type, 007 is 7 and yes is true; elsewhere they do not fit.
   */
  private Object parse(Column column, String text, boolean chosenType) {
    if (column.kind().isNumber()) {
      return number(column, text, chosenType);
    } else if (column.kind().isTime()) {
      TimeSpelling.Reading reading = times.read(text);
      if (reading instanceof Moment moment) {
        return moment(column, moment);
      }
      return switch ((NoMoment) reading) {
        case AMBIGUOUS -> AMBIGUOUS_DATE;
        case AGAINST_PATTERN -> AGAINST_PATTERN;
        case NOT_A_DATE -> Misfit.PLAIN;
      };
    } else if (column.kind() == Kind.BOOLEAN) {
      String word = text.toLowerCase(Locale.ROOT);
      if (chosenType
          ? YES.contains(word) || NO.contains(word)
          : word.equals("true") || word.equals("false")) {
        return YES.contains(word);
      }
    }
    return Misfit.PLAIN;
  }

  private Object number(Column column, String text, boolean chosenType) {
    if (numbers.isPlain(text)) {
      return Numbers.fitWritten(column, text);
    } else if (text.length() > Numbers.MAX_LENGTH || (!chosenType && looksLikeCode(text))) {
      return Misfit.PLAIN;
    }
    NumberSpelling.Reading reading = numbers.read(text);
    if (reading instanceof Amount amount) {
      // Without a fraction, 555 123 or (555) may be a code in a column that only looked numeric.
      if (!chosenType && !numbers.expectsMarks() && amount.isWhole()) {
        return Misfit.PLAIN;
      }
      Object value = Numbers.fit(column, amount.plain());
      // The column cannot say that this one is in another currency than its neighbours may be.
      return numbers.isForeign(amount) && !(value instanceof Misfit)
          ? Misfit.withoutUnit(value)
          : value;
    }
    return reading == NoAmount.AMBIGUOUS ? AMBIGUOUS_NUMBER : Misfit.PLAIN;
  }

  /** For a column of dates or timestamps. Digits below the microsecond are rescued. */
  public Object moment(Column column, Moment moment) {
    LocalDateTime local =
        moment.date().atTime(Objects.requireNonNullElse(moment.time(), LocalTime.MIDNIGHT));
    if (column.kind() == Kind.DATE) {
      if (local.toLocalTime().equals(LocalTime.MIDNIGHT)
          && (moment.zone() == null || zone.equals(moment.zone()))) {
        long day = moment.date().toEpochDay();
        return day == (int) day ? (Object) (int) day : Misfit.PLAIN;
      } else if (moment.zone() == null) {
        column.want(DataTypes.TimestampNTZType);
      }
    }
    ZoneOffset offset = ZoneOffset.UTC;
    if (column.kind() == Kind.TIMESTAMP) {
      ZoneId in = Objects.requireNonNullElse(moment.zone(), zone);
      List<ZoneOffset> offsets =
          in instanceof ZoneOffset fixed ? List.of(fixed) : in.getRules().getValidOffsets(local);
      if (offsets.size() != 1) {
        return AMBIGUOUS_TIME;
      }
      offset = offsets.get(0);
    } else if (column.kind() != Kind.TIMESTAMP_NTZ || moment.zone() != null) {
      return Misfit.PLAIN;
    }
    if (Math.abs(local.getYear()) > 290_000) {
      return Misfit.PLAIN;
    }
    long micros = local.toEpochSecond(offset) * 1_000_000 + local.get(ChronoField.MICRO_OF_SECOND);
    return local.get(ChronoField.NANO_OF_SECOND) % 1000 == 0
        ? (Object) micros
        : Misfit.keeping(micros);
  }
}
