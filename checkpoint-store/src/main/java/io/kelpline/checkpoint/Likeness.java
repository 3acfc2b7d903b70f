package io.kelpline.checkpoint;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/** What twins have in common. See {@link LedgerView#twinsOf}. */
record Likeness(String baseName, List<String> partitions, long size, long digest) {
  private static final Pattern DIGITS = Pattern.compile("[0-9]+");

  static Likeness of(String path, long size, long digest) {
    List<String> names = Arrays.asList(path.split("/", -1));
    int last = names.size() - 1;
    List<String> partitions =
        names.subList(0, last).stream().filter(name -> name.indexOf('=', 1) > 0).toList();
    return new Likeness(names.get(last), partitions, size, digest);
  }

  /** Equal for paths that differ only in digits. */
  static String shape(String path) {
    return DIGITS.matcher(path).replaceAll("0");
  }

  /** Whether the record is a twin of a file that has this likeness and a path of this shape. */
  boolean isTwin(FileRecord record, String shape) {
    Content content = record.content();
    return content != null
        && record.size() > 0
        && equals(of(record.path(), record.size(), content.digest()))
        && !shape(record.path()).equals(shape)
        && (content.rowSets().isEmpty() || !shape(content.rowSets().get(0).path()).equals(shape));
  }
}
