package io.kelpline.formats.grid;

import io.kelpline.formats.ColumnChoice;
import io.kelpline.formats.schema.Column;
import io.kelpline.formats.schema.Names;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Which column a header's name stands for. A table cannot hold both Tag and tag, so the second is a
 * twin, tag_2, whose name keeps the spelling that leads to it.
 */
public final class ColumnNames {
  private static final Pattern NUMBERED = Pattern.compile("(?s)(.+)(_\\d+)");

  private final Column root;
  private final ColumnChoice choice;
  private final int indexed;
  private final Map<String, String> byLooseKey = new HashMap<>();
  private final Map<String, String> twinsBySpelling = new HashMap<>();

  private @Nullable String[] lastAsked = {};
  private int lastCount;

  ColumnNames(Column root, ColumnChoice choice) {
    this.root = root;
    this.choice = choice;
    indexed = root.fields().size();
    for (Column column : root.fields()) {
      Matcher numbered = NUMBERED.matcher(column.name());
      if (numbered.matches()
          && isSpelledOtherwise(root.find(numbered.group(1)), numbered.group(1))) {
        twinsBySpelling.putIfAbsent(numbered.group(1), column.name());
      }
      if (!Names.isOwn(column.name())) {
        byLooseKey.putIfAbsent(Names.looseKey(column.name()), column.name());
      }
    }
    choice.names().forEach(name -> byLooseKey.putIfAbsent(Names.looseKey(name), name));
  }

  /** Whether a header's name stands for a hidden column, and got another because that was taken. */
  boolean isTwinOfHidden(String written, String resolved) {
    if (!choice.withholds() || choice.expects(resolved)) {
      return false;
    }
    return choice.hides(byLooseKey.getOrDefault(Names.looseKey(written), written));
  }

  /** Whether there are names to know, and a header has none of them. */
  boolean areAllUnknown(List<String> header) {
    return !byLooseKey.isEmpty()
        && resolve(header).stream().map(Names::looseKey).noneMatch(byLooseKey::containsKey);
  }

  private static boolean isSpelledOtherwise(@Nullable Column column, String name) {
    return column != null
        && Names.key(column.name()).equals(Names.key(name))
        && !column.name().equals(name);
  }

  boolean isOf(Column other) {
    return root == other && indexed == other.fields().size();
  }

  /** How many of the table's columns a row names. */
  public int countIn(Row row) {
    // Files mostly have the same header, and each is asked about it more than once.
    if (!Arrays.equals(row.strings(), lastAsked)) {
      lastAsked = row.strings();
      lastCount = count(row);
    }
    return lastCount;
  }

  private int count(Row row) {
    return byLooseKey.isEmpty()
        ? 0
        : (int)
            row.trimmed().stream()
                .map(Names::looseKey)
                .filter(byLooseKey::containsKey)
                .distinct()
                .count();
  }

  /** Whether a row names several of the table's columns, and is no remark. */
  public boolean isSurelyHeader(Row row) {
    return row.size() > 1 && !row.isRemark() && countIn(row) > 1;
  }

  static String byPosition(int index) {
    return "_c" + index;
  }

  /** A different column for each of a header's names. Exact spellings choose first. */
  List<String> resolve(List<String> header) {
    Set<String> inHeader = header.stream().map(Names::key).collect(Collectors.toSet());
    Map<String, String> twins = new HashMap<>(twinsBySpelling);
    twins.values().removeIf(twin -> inHeader.contains(Names.key(twin)));
    Set<String> taken = new HashSet<>();
    String[] names = new String[header.size()];
    for (int i = 0; i < names.length; i++) {
      String written = Names.makeWayFor(header.get(i));
      Column column = root.find(written);
      String exact =
          column != null && column.name().equals(header.get(i)) ? written : twins.get(written);
      if (exact != null && taken.add(Names.key(exact))) {
        names[i] = exact;
      }
    }
    // Where letter case tells columns apart, a third spelling is neither of them.
    twins.forEach((spelling, twin) -> taken.addAll(List.of(Names.key(spelling), Names.key(twin))));
    Map<String, Integer> repeats = new HashMap<>();
    for (int i = 0; i < names.length; i++) {
      String written = header.get(i);
      String base = written.isEmpty() ? byPosition(i) : Names.makeWayFor(written);
      if (names[i] == null && root.find(base) == null) {
        String spacedOtherwise = byLooseKey.getOrDefault(Names.looseKey(base), base);
        base = inHeader.contains(Names.key(spacedOtherwise)) ? base : spacedOtherwise;
      }
      for (String name = base; names[i] == null; ) {
        if ((name.equals(written) || !inHeader.contains(Names.key(name)))
            && taken.add(Names.key(name))) {
          names[i] = name;
        } else {
          name = base + "_" + (1 + repeats.merge(Names.key(base), 1, Integer::sum));
        }
      }
    }
    return List.of(names);
  }

  /** The columns that a file wants, as the batch's earlier files spelled them. */
  public static StructType spelledAsIn(Column root, StructType wanted) {
    List<String> own = Arrays.stream(wanted.fieldNames()).map(Names::key).toList();
    Map<String, String> earlier = new HashMap<>();
    for (Column column : root.fields()) {
      if (column.isFresh() && !own.contains(Names.key(column.name()))) {
        earlier.putIfAbsent(Names.looseKey(column.name()), column.name());
      }
    }
    String[] names = wanted.fieldNames().clone();
    for (int i = 0; i < names.length; i++) {
      Matcher numbered = NUMBERED.matcher(names[i]);
      Column base = numbered.matches() ? root.find(numbered.group(1)) : null;
      int sibling = base == null ? -1 : own.indexOf(Names.key(base.name()));
      if (base != null
          && base.isFresh()
          && sibling >= 0
          && base.name().equals(numbered.group(1))
          && !base.name().equals(names[sibling])) {
        // An earlier file brought this twin first, so it is the other that takes a number.
        names[sibling] += numbered.group(2);
        names[i] = base.name();
      } else if (root.find(names[i]) == null) {
        names[i] = Objects.requireNonNullElse(earlier.remove(Names.looseKey(names[i])), names[i]);
      }
    }
    StructField[] fields = wanted.fields().clone();
    Arrays.setAll(
        fields,
        i ->
            fields[i].copy(
                names[i], fields[i].dataType(), fields[i].nullable(), fields[i].metadata()));
    return new StructType(fields);
  }
}
