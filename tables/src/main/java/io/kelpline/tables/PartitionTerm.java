package io.kelpline.tables;

import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One entry of {@code partitionBy}: a column, or a transform of one.
 *
 * @param transform identity, year, month, day, hour, bucket or truncate
 * @param width of bucket and truncate; otherwise 0
 */
public record PartitionTerm(String transform, int width, String column) implements Serializable {

  public static final String IDENTITY = "identity";

  private static final Pattern ENTRY =
      Pattern.compile("(?i)\\s*(?:bucket|truncate)\\([^,]*,[^,]*\\)\\s*(?=,|$)|[^,]+");
  private static final Pattern OF_TIME =
      Pattern.compile("(?is)(year|month|day|hour)s?\\((?<column>.+)\\)");
  private static final List<Pattern> WITH_WIDTH =
      List.of(
          Pattern.compile(
              "(?is)(bucket|truncate)\\(\\s*(?<width>[1-9]\\d{0,8})\\s*,(?<column>.+)\\)"),
          Pattern.compile(
              "(?is)(bucket|truncate)\\((?<column>.+),\\s*(?<width>[1-9]\\d{0,8})\\s*\\)"));

  /** The entries of the option's text, without repeats. */
  public static List<String> split(String text) {
    return ENTRY
        .matcher(text)
        .results()
        .map(entry -> entry.group().strip())
        .filter(entry -> !entry.isEmpty())
        .distinct()
        .toList();
  }

  /** What is no transform is a column's name. */
  public static PartitionTerm parse(String entry) {
    Matcher time = OF_TIME.matcher(entry);
    if (time.matches()) {
      return of(time, 0);
    }
    for (Pattern spelling : WITH_WIDTH) {
      Matcher sized = spelling.matcher(entry);
      if (sized.matches()) {
        return of(sized, Integer.parseInt(sized.group("width")));
      }
    }
    return new PartitionTerm(IDENTITY, 0, entry);
  }

  private static PartitionTerm of(Matcher entry, int width) {
    String column = entry.group("column").strip().replaceFirst("(?s)^`(.+)`$", "$1");
    return new PartitionTerm(entry.group(1).toLowerCase(Locale.ROOT), width, column);
  }

  public boolean isIdentity() {
    return transform.equals(IDENTITY);
  }

  public boolean isOfTime() {
    return !isIdentity() && width == 0;
  }

  public PartitionTerm on(String other) {
    return new PartitionTerm(transform, width, other);
  }

  @Override
  public String toString() {
    if (isIdentity()) {
      return column;
    }
    return transform + "(" + (isOfTime() ? "" : width + ", ") + column + ")";
  }
}
