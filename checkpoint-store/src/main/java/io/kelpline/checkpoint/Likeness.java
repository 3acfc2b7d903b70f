package io.kelpline.checkpoint;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.util.List;

/** What twins have in common. See {@link LedgerView#twinsOf}. */
public record Likeness(String baseName, List<String> partitions, long size, long digest) {
  static final CharMatcher DIGITS = CharMatcher.inRange('0', '9');

  public static Likeness of(String path, long size, long digest) {
    int name = path.lastIndexOf('/') + 1;
    List<String> partitions =
        path.indexOf('=') < 0
            ? List.of()
            : Splitter.on('/')
                .splitToStream(path.substring(0, name))
                .filter(folder -> folder.indexOf('=', 1) > 0)
                .toList();
    return new Likeness(path.substring(name), partitions, size, digest);
  }

  /** With 0 for each run of digits, and so equal for paths that differ only in digits. */
  public static String shape(String path) {
    return DIGITS.collapseFrom(path, '0');
  }
}
