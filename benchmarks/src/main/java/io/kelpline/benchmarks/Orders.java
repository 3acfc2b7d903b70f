package io.kelpline.benchmarks;

import com.google.common.collect.ImmutableList;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.SplittableRandom;

/** Orders as CSV lines: numbers, times and truth values, with some quoted and some empty cells. */
final class Orders {
  static final String HEADER =
      "order_id,customer_id,ordered_at,ships_on,status,city,sku,quantity,price,discount,gift,email,remark\n";

  private static final ImmutableList<String> STATUSES =
      ImmutableList.of("new", "paid", "packed", "shipped", "delivered", "returned");
  private static final ImmutableList<String> REMARKS =
      ImmutableList.of(
          "leave at the door",
          "\"ring twice, then wait\"",
          "\"a 27\"\" screen, fragile\"",
          "no invoice in the parcel");

  private final SplittableRandom random = new SplittableRandom(1);
  private long id = 70_000_000;
  private Instant time = Instant.parse("2026-01-01T00:00:00Z");

  String next() {
    time = time.plusSeconds(random.nextInt(4));
    int customer = random.nextInt(2_000_000);
    return String.join(
            ",",
            Long.toString(id++),
            Integer.toString(customer),
            time.toString(),
            LocalDate.ofInstant(time, ZoneOffset.UTC).plusDays(random.nextInt(9)).toString(),
            Clicks.oneOf(STATUSES, random),
            Clicks.oneOf(Clicks.CITIES, random),
            Clicks.sku(random),
            Integer.toString(1 + random.nextInt(12)),
            BigDecimal.valueOf(99 + random.nextInt(50_000), 2).toString(),
            random.nextInt(3) == 0 ? "0." + (10 + 5 * random.nextInt(6)) : "",
            Boolean.toString(random.nextInt(10) == 0),
            "buyer" + customer + "@example.com",
            random.nextInt(5) == 0 ? Clicks.oneOf(REMARKS, random) : "")
        + "\n";
  }
}
