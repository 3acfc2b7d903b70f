package io.kelpline.core;

import com.google.common.base.Throwables;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Something that keeps files from loading now.
 *
 * @param what completes "waiting for ... since". It has no path or address, so anyone may see it
 * @param detail whole sentences with the cause, which may name files; or empty
 */
public record Wait(String what, Instant since, String detail) {
  public static Wait of(String what, Instant since) {
    return new Wait(what, since, "");
  }

  /**
   * For work that has been failing.
   *
   * @param work completes "a way to", and names nothing
   * @param place what the work is on, or empty
   */
  public static Wait after(Throwable failure, String work, Object place, Instant since) {
    String detail =
        "Cannot %s: %s.".formatted((work + " " + place).strip(), Outages.describe(failure));
    return Throwables.getCausalChain(failure).stream()
        .filter(DownException.class::isInstance)
        .findFirst()
        .map(down -> ((DownException) down).dependency().downSince(since, detail))
        .orElseGet(() -> new Wait("a way to " + work, since, detail));
  }

  /** Oldest first. Of several for the same thing, only the oldest stays. */
  public static List<Wait> merge(Stream<Wait> waits) {
    Map<String, Wait> byWhat = new LinkedHashMap<>();
    waits
        .sorted(Comparator.comparing(Wait::since))
        .forEachOrdered(wait -> byWhat.putIfAbsent(wait.what(), wait));
    return List.copyOf(byWhat.values());
  }
}
