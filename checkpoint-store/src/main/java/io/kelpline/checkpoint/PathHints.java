package io.kelpline.checkpoint;

import com.google.common.cache.CacheBuilder;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Chooses how much of a path the origin index repeats. A UUID does not compress, and its first
 * digits are enough to seek to the path. The choice affects size and speed, never an answer.
 */
final class PathHints {
  private static final Pattern RANDOM_PART =
      Pattern.compile(
          "\\p{XDigit}{8}-\\p{XDigit}{4}-(\\p{XDigit})\\p{XDigit}{3}-\\p{XDigit}{4}-\\p{XDigit}{12}|\\p{XDigit}{32}");
  private static final int RANDOM_DIGITS = 5;
  private static final int PAST_THE_CLOCK = 18;

  private final Map<String, String> recentPaths =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumSize(4096)
          .<String, String>build()
          .asMap();

  /** The path, or a beginning that few other paths share. */
  String of(String path) {
    Matcher random = RANDOM_PART.matcher(path);
    if (!random.find(path.lastIndexOf('/') + 1) && !random.find(0)) {
      return path;
    }
    // UUIDs of versions 6 and 7 begin with the time.
    boolean timed = "6".equals(random.group(1)) || "7".equals(random.group(1));
    String hint = path.substring(0, random.start() + (timed ? PAST_THE_CLOCK : RANDOM_DIGITS));
    // One job's id can be in a million names, and then tells none of them apart.
    String first = recentPaths.putIfAbsent(hint, path);
    return first == null || first.equals(path) ? hint : path;
  }
}
