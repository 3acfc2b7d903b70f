package io.kelpline.core.options;

import com.google.common.base.Splitter;
import io.kelpline.core.UsageException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One setting.
 *
 * @param defaultText the default as a user would write it; null if it is unset by default
 * @param expects completes "must be ...", in errors and in the reference
 * @param parser throws {@link IllegalArgumentException} for a value that it refuses
 */
public record Option<T>(
    String name,
    @Nullable String defaultText,
    String expects,
    Function<String, T> parser,
    String description) {

  public static Option<String> text(String name, @Nullable String byDefault, String description) {
    return new Option<>(name, byDefault, "text", Function.identity(), description);
  }

  public static Option<Boolean> flag(String name, boolean byDefault, String description) {
    return new Option<>(name, String.valueOf(byDefault), "true or false", Units::flag, description);
  }

  public static Option<Integer> count(String name, int byDefault, String description) {
    return new Option<>(
        name, String.valueOf(byDefault), "a whole number above 0", Units::count, description);
  }

  public static Option<Long> bytes(String name, String byDefault, String description) {
    return new Option<>(name, byDefault, "a size such as 64m or 1g", Units::bytes, description);
  }

  public static Option<Duration> duration(
      String name, @Nullable String byDefault, String description) {
    return new Option<>(
        name, byDefault, "a duration such as 0, 500ms, 5s or 1h", Units::duration, description);
  }

  /** Names of columns, without repeats. It has no default. */
  public static Option<List<String>> columns(String name, String description) {
    Splitter commas = Splitter.on(',').trimResults().omitEmptyStrings();
    return new Option<>(
        name,
        null,
        "column names, separated by commas",
        text -> commas.splitToStream(text).distinct().toList(),
        description);
  }

  /** One of an enum's constants, written in camel case: {@code ADD_NEW} is {@code addNew}. */
  public static <E extends Enum<E>> Option<E> choice(
      String name, Class<E> type, @Nullable E byDefault, String description) {
    E[] all = type.getEnumConstants();
    Function<String, E> parser =
        text ->
            Arrays.stream(all)
                .filter(constant -> spelling(constant).equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(IllegalArgumentException::new);
    return new Option<>(
        name,
        byDefault == null ? null : spelling(byDefault),
        Arrays.stream(all).map(Option::spelling).collect(Collectors.joining(", ", "one of ", "")),
        parser,
        description);
  }

  /** An enum constant as users write and read it. */
  public static String spelling(Enum<?> constant) {
    return Pattern.compile("_(.)")
        .matcher(constant.name().toLowerCase(Locale.ROOT))
        .replaceAll(match -> match.group(1).toUpperCase(Locale.ROOT));
  }

  /** Parses a value, or says in a {@link UsageException} what is expected. */
  public T parse(String text) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new UsageException("Option %s must be %s, not '%s'.".formatted(name, expects, text));
    }
  }

  Optional<T> defaultValue() {
    return Optional.ofNullable(defaultText).map(this::parse);
  }
}
