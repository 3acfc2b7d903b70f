package io.kelpline.simulation.threads;

import java.util.Comparator;
import java.util.regex.Pattern;

/** Names of files, as they are in every run of a seed. */
public final class Names {
  /** The order of a folder's listing. */
  public static final Comparator<String> MIXED_UP =
      Comparator.comparing(
          Names::steady,
          Comparator.<String>comparingInt(name -> Integer.reverse(name.hashCode()))
              .thenComparing(Comparator.naturalOrder()));

  // RocksDB puts a random id into each file, and its stored name has the checksum.
  private static final Pattern SST_CHECKSUM = Pattern.compile("\\p{XDigit}{8}(?=-\\d+\\.sst)");

  private Names() {}

  public static String steady(String name) {
    return name.contains(".sst") ? SST_CHECKSUM.matcher(name).replaceAll("*") : name;
  }
}
