package io.kelpline.benchmarks;

import com.google.common.collect.ImmutableList;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Lines that are unlike orders and clicks, each in one way. */
final class OddRows {
  private static final int WIDTH = 600;
  private static final int DEPTH = 20;
  private static final DateTimeFormatter GERMAN_TIME =
      DateTimeFormatter.ofPattern("dd.MM.yyyy HH:mm:ss");
  private static final ImmutableList<String> WORDS =
      ImmutableList.of(
          "the",
          "parcel",
          "came",
          "late,",
          "\"\"fine\"\"",
          "доставка",
          "配送が",
          "naïve",
          "but",
          "whole.\n");

  private final SplittableRandom random = new SplittableRandom(3);
  private long number;

  static String wideHeader() {
    return joined(WIDTH, ",", column -> "feature_" + column) + "\n";
  }

  String wideCsv() {
    return joined(WIDTH, ",", this::wideValue).replace("\"", "") + "\n";
  }

  String wideJson() {
    return "{"
        + joined(WIDTH, ",", column -> "\"feature_" + column + "\":" + wideValue(column))
        + "}\n";
  }

  private String wideValue(int column) {
    return switch (column % 3) {
      case 0 -> Integer.toString(random.nextInt(1 << (1 + column % 20)));
      case 1 -> Double.toString(random.nextInt(100_000) / 100.0);
      default -> "\"" + Clicks.oneOf(Clicks.CITIES, random) + "\"";
    };
  }

  String deep() {
    String value = "null";
    for (int level = DEPTH; level > 0; level--) {
      value =
          "{\"n\":"
              + random.nextInt(1_000)
              + ",\"name\":\"level "
              + level
              + "\",\"inner\":"
              + (level % 5 == 1 ? "[" + value + "]" : value)
              + "}";
    }
    return value + "\n";
  }

  /** Numbers with all the digits of a double, and spaces as Python writes them. */
  String readings() {
    return "{\"sensor\": "
        + random.nextInt(500)
        + ", \"values\": ["
        + joined(8, ", ", any -> Double.toString(random.nextDouble() * 90 + 1))
        + "]}\n";
  }

  /** Long quoted cells in several scripts, with quotes and line breaks. */
  String prose() {
    return "writer "
        + Clicks.oneOf(Clicks.CITIES, random)
        + ","
        + quoted(5)
        + ","
        + quoted(20 + random.nextInt(120))
        + "\n";
  }

  private String quoted(int words) {
    return "\"" + joined(words, " ", any -> Clicks.oneOf(WORDS, random)) + "\"";
  }

  String german() {
    LocalDateTime time = LocalDateTime.of(2026, 1, 13, 0, 0).plusSeconds(7 * number);
    return String.format(
        Locale.GERMANY,
        "%d;%s;%.2f;%s\n",
        number++,
        GERMAN_TIME.format(time),
        random.nextInt(500_000) / 100.0,
        Clicks.oneOf(Clicks.CITIES, random));
  }

  private static String joined(int count, String separator, IntFunction<String> part) {
    return IntStream.range(0, count).mapToObj(part).collect(Collectors.joining(separator));
  }
}
