package io.kelpline.tables.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/**
 * Names a partition's folders, so that every store takes them. Most readers take the values from
 * the table's log, but polars takes them from here: it decodes values, and not names.
 */
final class PartitionFolders {
  private static final String NULL = "__HIVE_DEFAULT_PARTITION__";
  private static final int LONGEST_NAME = 60;
  // With the name, within the 255 bytes that a folder's name may have.
  private static final int LONGEST_VALUE = 185;
  // A key in S3 has 1,024 bytes, with the table's path and the file's name.
  private static final int LONGEST_PATH = 400;
  // No column is spelled with it, so polars fails on a cut value instead of returning it.
  private static final String CUT = "~";
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private PartitionFolders() {}

  /** One {@code name=value/} for each column, as far as there is room. */
  static String of(List<String> columns, Map<String, String> values) {
    var path = new StringBuilder();
    for (String column : columns) {
      String folder = folder(column, values.getOrDefault(column, ""));
      if (bytes(path + folder) >= LONGEST_PATH) {
        return path + CUT + "=" + CUT + "/";
      }
      path.append(folder).append('/');
    }
    return path.toString();
  }

  private static String folder(String column, String value) {
    String name = escape(column, LONGEST_NAME, PartitionFolders::isPlainInName);
    if (name.startsWith("_") || name.startsWith(".")) {
      // Hadoop and S3A hide, or give a meaning to, names that start with these.
      name = escaped(name.substring(0, 1)) + name.substring(1);
    }
    String text = escape(value, LONGEST_VALUE, PartitionFolders::isPlainInValue);
    return name + (text.endsWith(CUT) ? CUT : "") + "=" + (value.isEmpty() ? NULL : text);
  }

  private static boolean isPlainInName(int letter) {
    return Character.isLetterOrDigit(letter) || "-_. ,;(){}&'#$@".indexOf(letter) >= 0;
  }

  private static boolean isPlainInValue(int letter) {
    return (letter < 128 && Character.isLetterOrDigit(letter)) || "-_.".indexOf(letter) >= 0;
  }

  private static String escape(String text, int mostBytes, IntPredicate isPlain) {
    var spelled = new StringBuilder();
    int room = mostBytes;
    for (var letters = text.codePoints().iterator(); letters.hasNext(); ) {
      int letter = letters.nextInt();
      String next = Character.toString(letter);
      if (!isPlain.test(letter)) {
        next = escaped(next);
      }
      room -= bytes(next);
      if (room < 0) {
        return spelled + CUT;
      }
      spelled.append(next);
    }
    return spelled.toString();
  }

  private static String escaped(String letter) {
    return HEX.withPrefix("%").formatHex(letter.getBytes(UTF_8));
  }

  private static int bytes(String text) {
    return text.getBytes(UTF_8).length;
  }
}
