package io.kelpline.formats.spelling;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import java.text.DecimalFormatSymbols;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads numbers with grouped digits, a decimal comma, an accountant's minus or a currency sign. */
public final class NumberSpelling {
  /** What a text turned out to be. */
  public sealed interface Reading {}

  /**
   * A number.
   *
   * @param plain the number as JSON writes it, perhaps with leading zeros
   * @param unit the currency sign that was left out, or empty
   */
  public record Amount(String plain, String unit) implements Reading {
    public boolean isWhole() {
      return plain.matches("-?\\d+");
    }
  }

  /** Why a text gives no number. */
  public enum NoAmount implements Reading {
    AMBIGUOUS,
    NOT_A_NUMBER
  }

  private static final int MAX_EXAMPLE = 50;
  private static final Pattern SPELLED =
      Pattern.compile(
          "(?<open>\\()?(?<sign>[-+])?(?<unit>\\p{Sc} ?)?(?<sign2>-)?(?<digits>[\\d.,](?:[\\d.,' ]*[\\d.,])?)(?<exponent>[eE][-+]?\\d{1,4})?(?<unit2> ?\\p{Sc})?(?<close>[-)])?");
  private static final Pattern DASH_FOR_CENTS =
      Pattern.compile("(?<=\\d[.,])[-\u2013\u2014]{1,2}(?![\\d-])");
  private static final Pattern WITH_POINT = digits("\\.", ",");
  private static final Pattern WITH_COMMA = digits(",", "\\.");
  private static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|[-+]?inf(inity)?");

  private final @Nullable Character decimalMark;
  private final boolean hasLocale;
  private final boolean distrustsPoint;
  private final String currency;

  private NumberSpelling(
      @Nullable Character decimalMark, boolean hasLocale, boolean distrustsPoint, String currency) {
    this.currency = currency;
    this.hasLocale = hasLocale;
    this.decimalMark = decimalMark;
    this.distrustsPoint = distrustsPoint;
  }

  public static NumberSpelling of(Optional<Locale> locale) {
    return new NumberSpelling(
        locale.map(l -> DecimalFormatSymbols.getInstance(l).getDecimalSeparator()).orElse(null),
        locale.isPresent(),
        false,
        Normalizer.normalize(
            DecimalFormatSymbols.getInstance(locale.orElse(Locale.US)).getCurrencySymbol(),
            Normalizer.Form.NFKC));
  }

  /** Whether the amount has another sign than that of the locale's currency, by default $. */
  public boolean isForeign(Amount amount) {
    return !amount.unit().isEmpty() && !currency.contains(amount.unit());
  }

  /** For files from where the comma is the decimal mark, so that 1.234 may well be 1234. */
  public NumberSpelling distrustingPoint() {
    return new NumberSpelling(decimalMark, hasLocale, true, currency);
  }

  /** Groups of three, or of two before the last three as in India. */
  private static Pattern digits(String mark, String group) {
    return Pattern.compile(
        "(\\d*|[1-9]\\d{0,2}(?:[%s' ]\\d{3})+|[1-9]\\d?(?:,\\d\\d)+,\\d{3})(?:%s(\\d*))?"
            .formatted(group, mark));
  }

  /** Whether the text is a number as programs write it, with just one meaning. */
  public boolean isPlain(String text) {
    int start = text.startsWith("-") ? 1 : 0;
    int end = skipDigits(text, start);
    int whole = end - start;
    if (whole == 0 || (whole > 1 && text.charAt(start) == '0')) {
      return false;
    }
    if (end < text.length() && text.charAt(end) == '.') {
      int point = end;
      end = skipDigits(text, point + 1);
      boolean couldGroup = end - point == 4 && whole <= 3 && text.charAt(start) != '0';
      if (end == point + 1) {
        return false;
      } else if (couldGroup && end == text.length()) {
        return !mayGroupWithPoint();
      }
    }
    return end == text.length() || isExponent(text, end, end > start + whole);
  }

  /** The decimal mark, as far as it is known. */
  public char usualMark() {
    return decimalMark != null && decimalMark == ',' ? ',' : '.';
  }

  /** Whether 1.234 may be a whole number. */
  public boolean mayGroupWithPoint() {
    return decimalMark == null ? distrustsPoint : decimalMark == ',';
  }

  /** Without a fraction it needs a sign, or 12e3 of a hexadecimal id would be one. */
  private static boolean isExponent(String text, int at, boolean afterFraction) {
    boolean signed = text.startsWith("-", at + 1) || text.startsWith("+", at + 1);
    int start = at + (signed ? 2 : 1);
    return (text.charAt(at) == 'e' || text.charAt(at) == 'E')
        && (signed || afterFraction)
        && start < text.length()
        && skipDigits(text, start) == text.length();
  }

  private static int skipDigits(String text, int from) {
    int at = from;
    while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
      at++;
    }
    return at;
  }

  /** Whether a text such as 1,5 is likelier to be a number than a list or a code. */
  public boolean expectsMarks() {
    return hasLocale || (distrustsPoint && decimalMark != null);
  }

  /**
   * Takes the decimal mark from the first of a column's values that can be read in only one way.
   */
  public NumberSpelling learningFrom(List<String> values) {
    for (int i = 0; i < values.size() && decimalMark == null; i++) {
      String value = values.get(i);
      int last = Math.max(value.lastIndexOf('.'), value.lastIndexOf(','));
      if (last >= 0
          && value.length() <= MAX_EXAMPLE
          && (distrustsPoint || !isPlain(value) || skipDigits(value, last + 1) != last + 4)
          && read(value) instanceof Amount amount) {
        boolean isPoint = value.charAt(last) == '.';
        if (skipDigits(value, last + 1) > last + 1) {
          boolean isDecimal = amount.plain().contains(".");
          return new NumberSpelling(
              isDecimal == isPoint ? '.' : ',', false, distrustsPoint, currency);
        } else if (!isPoint && DASH_FOR_CENTS.matcher(value).find()) {
          // Only 100,- tells: 12. and 12.- are also written where the comma is the decimal mark.
          return new NumberSpelling(',', false, distrustsPoint, currency);
        }
      }
    }
    return this;
  }

  /** Whether the text is taken for a fraction only by default, as 1.234 is without a locale. */
  public boolean isGuessed(String text) {
    if (decimalMark != null || text.indexOf('.') < 0) {
      return false;
    }
    NumberSpelling wary = distrustingPoint();
    return !wary.isPlain(text)
        && wary.read(text) == NoAmount.AMBIGUOUS
        && read(text) instanceof Amount;
  }

  /**
   * Whether the text by itself shows that the comma is the decimal mark, where nothing else has.
   */
  public boolean showsDecimalComma(String text) {
    return decimalMark == null
        && !isPlain(text)
        && Objects.equals(learningFrom(List.of(text)).decimalMark, ',');
  }

  public Reading read(String text) {
    String tidy =
        Normalizer.normalize(text, Normalizer.Form.NFKC)
            .replace('\u2212', '-')
            .replace('\u2019', '\'');
    Matcher parts = SPELLED.matcher(DASH_FOR_CENTS.matcher(tidy).replaceFirst(""));
    if (!parts.matches() || hasSuperscript(text)) {
      return NOT_FINITE.matcher(tidy).matches() ? notFinite(tidy) : NoAmount.NOT_A_NUMBER;
    }
    String signs =
        Stream.of("open", "sign", "sign2", "close")
            .map(parts::group)
            .filter(Objects::nonNull)
            .collect(Collectors.joining());
    String byPoint = plain(WITH_POINT, parts.group("digits"));
    String byComma = plain(WITH_COMMA, parts.group("digits"));
    String digits = byPoint == null ? byComma : byPoint;
    if (digits == null || !Set.of("", "+", "-", "()").contains(signs)) {
      return NoAmount.NOT_A_NUMBER;
    }
    if (byPoint != null && byComma != null && !byPoint.equals(byComma)) {
      boolean hasPoint = byPoint.contains(".");
      if (decimalMark != null) {
        digits = decimalMark == ',' ? byComma : byPoint;
      } else if (hasPoint && (!distrustsPoint || parts.group("exponent") != null)) {
        digits = byPoint;
      } else if (parts.group("exponent") != null) {
        digits = byComma;
      } else {
        return NoAmount.AMBIGUOUS;
      }
    }
    return new Amount(
        (signs.isEmpty() || signs.equals("+") ? "" : "-")
            + digits
            + Objects.requireNonNullElse(parts.group("exponent"), ""),
        (Strings.nullToEmpty(parts.group("unit")) + Strings.nullToEmpty(parts.group("unit2")))
            .replace(" ", ""));
  }

  /** Normalizing would turn a power or a footnote mark into one more digit. */
  private static boolean hasSuperscript(String text) {
    return text.chars().anyMatch(c -> Character.getType(c) == Character.OTHER_NUMBER);
  }

  private static Amount notFinite(String text) {
    return new Amount(
        text.equalsIgnoreCase("nan") ? "NaN" : text.startsWith("-") ? "-Infinity" : "Infinity", "");
  }

  private static @Nullable String plain(Pattern convention, String digits) {
    Matcher number = convention.matcher(digits);
    if (!number.matches()) {
      return null;
    }
    String whole = CharMatcher.inRange('0', '9').retainFrom(number.group(1));
    String fraction = Objects.requireNonNullElse(number.group(2), "");
    if (fraction.isEmpty()) {
      return whole.isEmpty() ? null : whole;
    }
    return (whole.isEmpty() ? "0" : whole) + "." + fraction;
  }
}
