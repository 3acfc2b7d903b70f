package io.kelpline.benchmarks;

import com.google.common.collect.ImmutableList;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.UUID;

/** Click events as JSON lines: objects in objects, arrays, nulls, absent keys and some escapes. */
final class Clicks {
  static final ImmutableList<String> CITIES =
      ImmutableList.of(
          "Oslo", "Malmö", "Berlin", "Lyon", "Austin", "São Paulo", "Osaka", "Pune", "Leeds");

  private static final ImmutableList<String> KINDS =
      ImmutableList.of("view", "click", "search", "add_to_cart", "purchase");
  private static final ImmutableList<String> SYSTEMS =
      ImmutableList.of("Android", "iOS", "Windows", "macOS", "Linux");
  private static final ImmutableList<String> BROWSERS =
      ImmutableList.of("Chrome 141", "Chrome 140", "Safari 26", "Firefox 144", "Edge 141");
  private static final ImmutableList<String> TAGS =
      ImmutableList.of("sale", "new", "outdoor", "kitchen", "kids", "27\\\" screens", "caf\\u00e9");

  private final SplittableRandom random = new SplittableRandom(2);
  private Instant time = Instant.parse("2026-01-01T00:00:00Z");

  static String oneOf(List<String> values, SplittableRandom random) {
    return values.get(random.nextInt(values.size()));
  }

  /** A few sell far more often than the rest. */
  static String sku(SplittableRandom random) {
    return "SKU-" + (10_000 + random.nextInt(1 + random.nextInt(20_000)));
  }

  String next() {
    time = time.plusMillis(random.nextInt(40));
    String kind = oneOf(KINDS, random);
    return "{\"event_id\":\""
        + new UUID(random.nextLong(), random.nextLong())
        + "\",\"at\":"
        + time.toEpochMilli()
        + ",\"kind\":\""
        + kind
        + "\",\"user\":"
        + user()
        + ",\"device\":"
        + device()
        + ",\"page\":"
        + page()
        + ",\"tags\":"
        + tags()
        + (kind.equals("view") ? "" : ",\"items\":" + items())
        + "}\n";
  }

  private String user() {
    return "{\"id\":"
        + random.nextInt(5_000_000)
        + ",\"session\":\""
        + Integer.toHexString(random.nextInt())
        + "\",\"geo\":{\"city\":\""
        + oneOf(CITIES, random)
        + "\",\"lat\":"
        + BigDecimal.valueOf(random.nextInt(-600_000, 700_000), 4)
        + ",\"lon\":"
        + BigDecimal.valueOf(random.nextInt(-1_800_000, 1_800_000), 4)
        + "}}";
  }

  private String device() {
    return "{\"os\":\""
        + oneOf(SYSTEMS, random)
        + "\",\"browser\":\""
        + oneOf(BROWSERS, random)
        + "\",\"mobile\":"
        + random.nextBoolean()
        + "}";
  }

  private String page() {
    return "{\"url\":\"https://shop.example.com/products/"
        + sku(random)
        + "\",\"referrer\":"
        + (random.nextBoolean() ? "null" : "\"https://example.org/" + random.nextInt(300) + "\"")
        + ",\"load_ms\":"
        + random.nextInt(3_000)
        + "}";
  }

  private String tags() {
    var tags = new StringJoiner(",", "[", "]");
    for (int left = random.nextInt(4); left > 0; left--) {
      tags.add("\"" + oneOf(TAGS, random) + "\"");
    }
    return tags.toString();
  }

  private String items() {
    var items = new StringJoiner(",", "[", "]");
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      items.add(
          "{\"sku\":\""
              + sku(random)
              + "\",\"quantity\":"
              + (1 + random.nextInt(5))
              + ",\"price\":"
              + BigDecimal.valueOf(99 + random.nextInt(50_000), 2)
              + "}");
    }
    return items.toString();
  }
}
