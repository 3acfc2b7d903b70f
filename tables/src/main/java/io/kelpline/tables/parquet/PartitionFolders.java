package io.kelpline.tables.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * Names a partition's folders. They are for people, since readers take the values from the table's
 * log, so they are escaped and cut until every store takes them. Partitions may share a folder.
 */
final class PartitionFolders {
  private static final String NULL = "__HIVE_DEFAULT_PARTITION__";
  private static final int LONGEST_NAME = 60;
  private static final int LONGEST_VALUE = 100;
  // A key in S3 has 1,024 bytes, with the table's path and the file's name.
  private static final int LONGEST_PATH = 400;
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private PartitionFolders() {}

  /** One {@code name=value/} in ASCII for each column, as far as there is room. */
  static String of(List<String> columns, Map<String, String> values) {
    var path = new StringBuilder();
    for (String column : columns) {
      String value = values.getOrDefault(column, "");
      String folder =
          escape(column, LONGEST_NAME, /* startsName= */ true)
              + "="
              + (value.isEmpty() ? NULL : escape(value, LONGEST_VALUE, /* startsName= */ false));
      if (path.length() + folder.length() >= LONGEST_PATH) {
        break;
      }
      path.append(folder).append('/');
    }
    return path.toString();
  }

  private static String escape(String text, int longest, boolean startsName) {
    var escaped = new StringBuilder();
    for (int letter : text.codePoints().limit(longest).toArray()) {
      // Hadoop and S3A hide, or give a meaning to, names that start with these.
      boolean plain =
          (letter == '_' || letter == '.')
              ? !(startsName && escaped.isEmpty())
              : letter == '-' || (letter < 128 && Character.isLetterOrDigit(letter));
      String next = Character.toString(letter);
      if (!plain) {
        next = HEX.withPrefix("%").formatHex(next.getBytes(UTF_8));
      }
      if (escaped.length() + next.length() > longest) {
        break;
      }
      escaped.append(next);
    }
    return escaped.toString();
  }
}
