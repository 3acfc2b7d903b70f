package io.kelpline.formats.value;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CharMatcher;
import io.kelpline.core.options.Options;
import io.kelpline.testkit.fuzz.FuzzInput;
import io.kelpline.testkit.fuzz.FuzzTarget;
import java.math.BigDecimal;
import java.text.Normalizer;
import java.text.NumberFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.types.Decimal;

/** A text is rescued, or is one number in every type, with the digits that it has. */
class NumberFuzzTest extends FuzzTarget {
  private static final int MOST_SCALE = 18;
  private static final Pattern AS_PROGRAMS_WRITE =
      Pattern.compile("-?\\d+(\\.\\d+)?([eE]-?\\d{1,4})?");

  private record Spelling(Scalars scalars, NumberFormat plain, NumberFormat money) {
    static Spelling of(String tag) {
      Locale locale = Locale.forLanguageTag(tag);
      var spelling =
          new Spelling(
              new Scalars(Options.defaults().with("locale", tag)),
              NumberFormat.getInstance(locale),
              NumberFormat.getCurrencyInstance(locale));
      spelling.plain.setMaximumFractionDigits(MOST_SCALE);
      spelling.money.setMaximumFractionDigits(MOST_SCALE);
      return spelling;
    }
  }

  private final Scalars withoutLocale = new Scalars(Options.defaults());
  private final List<Spelling> locales =
      Stream.of("en-US", "de-DE", "fr-FR", "de-CH", "de-AT", "en-IN", "sv-SE", "nl-NL", "ja-JP")
          .map(Spelling::of)
          .toList();
  private final TypedCell widest = new TypedCell("DECIMAL(38, " + MOST_SCALE + ")");
  private final List<TypedCell> others =
      Stream.of("TINYINT", "INT", "BIGINT", "DECIMAL(9,2)", "FLOAT", "DOUBLE")
          .map(TypedCell::new)
          .toList();

  @Override
  protected List<byte[]> seeds() {
    return List.of(
        FuzzInput.seed("-73.98765432109877", 0, 0),
        FuzzInput.seed("9007199254740993", 0, 0),
        FuzzInput.seed("1.2E+03", 0, 0),
        FuzzInput.seed("($1,234.50)", 0, 0),
        FuzzInput.seed("1.234,5 €", 1, 1),
        FuzzInput.seed("100,-", 1, 1),
        FuzzInput.seed("−1\u202f234,5", 1, 2),
        FuzzInput.seed("1’234.5-", 1, 3),
        FuzzInput.seed("12,34,567", 1, 5));
  }

  @Override
  protected Outcome check(FuzzInput input) throws Exception {
    boolean hasLocale = input.flag();
    Spelling locale = input.oneOf(locales);
    Scalars scalars = hasLocale ? locale.scalars() : withoutLocale;
    String text = input.restAsText();

    BigDecimal number = exactly(widest.read(scalars, text));
    BigDecimal byJdk =
        !hasLocale && AS_PROGRAMS_WRITE.matcher(text).matches() ? new BigDecimal(text) : number;
    for (TypedCell cell : others) {
      checkSame(cell.read(scalars, text), byJdk);
    }
    if (number == null) {
      return Outcome.REFUSED;
    }
    assertThat(number).isEqualByComparingTo(byJdk);
    assertThat(significant(number.unscaledValue().toString())).isEqualTo(significant(text));
    assertThat(exactly(widest.read(locale.scalars(), locale.plain().format(number))))
        .as("as its locale writes it")
        .isEqualByComparingTo(number);
    checkSame(widest.read(locale.scalars(), locale.money().format(number)), number);
    return Outcome.ACCEPTED;
  }

  private static void checkSame(Object value, BigDecimal expected) {
    if (value == null || expected == null) {
      return;
    } else if (value instanceof Double wide) {
      assertThat(wide.doubleValue()).isEqualTo(Double.parseDouble(expected.toString()));
    } else if (value instanceof Float narrow) {
      assertThat(narrow.floatValue()).isEqualTo(Float.parseFloat(expected.toString()));
    } else {
      assertThat(exactly(value)).isEqualByComparingTo(expected);
    }
  }

  private static BigDecimal exactly(Object value) {
    return value instanceof Decimal decimal
        ? decimal.toJavaBigDecimal()
        : value == null ? null : BigDecimal.valueOf(((Number) value).longValue());
  }

  private static String significant(String text) {
    String mantissa =
        Normalizer.normalize(text, Normalizer.Form.NFKC).replaceFirst("(?s)[eE].*", "");
    return CharMatcher.is('0').trimFrom(CharMatcher.inRange('0', '9').retainFrom(mantissa));
  }
}
