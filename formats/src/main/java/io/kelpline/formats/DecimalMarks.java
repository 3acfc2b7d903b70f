package io.kelpline.formats;

import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What the texts that became numbers showed of their decimal marks: an example for each column.
 *
 * @param guessed such as 1.234, which was taken for a fraction for want of a locale
 * @param commas such as 12,50, which is a number only where the comma is the decimal mark
 */
public record DecimalMarks(Map<String, String> guessed, Map<String, String> commas)
    implements Serializable {
  public static final DecimalMarks NONE = new DecimalMarks(Map.of(), Map.of());

  public DecimalMarks {
    guessed = Map.copyOf(guessed);
    commas = Map.copyOf(commas);
  }

  public DecimalMarks plus(DecimalMarks other) {
    return new DecimalMarks(union(guessed, other.guessed), union(commas, other.commas));
  }

  private static Map<String, String> union(Map<String, String> first, Map<String, String> second) {
    Map<String, String> both = new TreeMap<>(second);
    both.putAll(first);
    return both;
  }

  /** Why a guess may be a thousand times too small, with the way out. */
  public Optional<String> doubt() {
    return guessed.keySet().stream()
        .filter(commas::containsKey)
        .sorted()
        .findFirst()
        .map(
            column ->
                "%s is ambiguous beside %s. Start the pipeline with -o locale=de-DE if its point groups thousands, or with -o locale=en-US if it is a decimal point, and try again."
                    .formatted(guessed.get(column), commas.get(column)));
  }
}
