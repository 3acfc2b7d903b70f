package io.kelpline.formats.csv;

import io.kelpline.formats.schema.Names;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells data from the headers within CSV files that were joined into one. */
final class RepeatedHeaders {
  enum Match {
    DATA,
    SAME_COLUMNS,
    OTHER_COLUMNS
  }

  private static final int ASCII = 128;

  private final List<String> keys;
  private final Set<String> named;
  private final BitSet initials = new BitSet();

  RepeatedHeaders(List<String> header) {
    keys = keys(header.toArray(String[]::new));
    named = new HashSet<>(keys);
    named.remove("");
    named.forEach(key -> initials.set(Normalizer.normalize(key, Normalizer.Form.NFD).charAt(0)));
  }

  Match match(@Nullable String[] cells) {
    // With one column, its name could be a value.
    if (keys.size() < 2) {
      return Match.DATA;
    }
    // A later header may have added columns.
    int strangers = Math.max(0, cells.length - keys.size());
    for (String cell : cells) {
      if (isStranger(CsvHeaders.trim(cell)) && --strangers < 0) {
        return Match.DATA;
      }
    }
    List<String> found = keys(cells);
    if (found.equals(keys)) {
      return Match.SAME_COLUMNS;
    }
    long names = found.stream().distinct().filter(named::contains).count();
    return names >= 2 ? Match.OTHER_COLUMNS : Match.DATA;
  }

  /** Every row passes through here, and most are told by their first character. */
  private boolean isStranger(String cell) {
    if (cell.isEmpty()) {
      return false;
    }
    char first = Character.toLowerCase(cell.charAt(0));
    return (first < ASCII && !initials.get(first)) || !named.contains(Names.looseKey(cell));
  }

  /** Without the empty cells at the end. */
  private static List<String> keys(@Nullable String[] cells) {
    List<String> keys =
        Arrays.stream(cells).map(cell -> Names.looseKey(CsvHeaders.trim(cell))).toList();
    int width = keys.size();
    while (width > 0 && keys.get(width - 1).isEmpty()) {
      width--;
    }
    return keys.subList(0, width);
  }
}
