package io.kelpline.columns;

import io.kelpline.columns.Field.Form;
import java.util.Arrays;

/**
 * Checks levels that come from a file. Each leaf repeats the shape of the structs and arrays around
 * it, and a data file in which they disagree could not be read.
 */
public final class Nesting {
  private Nesting() {}

  /** Whether the leaves, which hold equally many rows, could have been made from rows. */
  public static boolean isSound(Field root) {
    return isSound(root, new int[1]);
  }

  /** {@code entries} has, by repetition level, the least definition level of an entry. */
  private static boolean isSound(Field field, int[] entries) {
    if (field.children.length == 0) {
      return entries.length == 1 || repeatsOnlyEntries(field.leaf().levels(), entries);
    }
    int[] within = entries;
    Field.Depth shared = field.depth;
    if (field.form != Form.STRUCT) {
      shared = shared.entry();
      within = Arrays.copyOf(entries, entries.length + 1);
      within[entries.length] = shared.present();
    }
    for (Field child : field.children) {
      if (!isSound(child, within)) {
        return false;
      }
    }
    return shared.present() == 0 || agree(field.children, shared);
  }

  /** A place can go on with an array only if both it and the place before are in that array. */
  private static boolean repeatsOnlyEntries(Levels levels, int[] entries) {
    int[] both = levels.array();
    int lacking = 0;
    for (int i = 1; i < levels.size(); i++) {
      int least = entries[Levels.repetition(both[i])];
      lacking |= (Levels.definition(both[i]) - least) | (Levels.definition(both[i - 1]) - least);
    }
    return lacking >= 0;
  }

  private static boolean agree(Field[] siblings, Field.Depth shared) {
    var first = new Levels();
    var other = new Levels();
    addPlacesOf(shared, siblings[0].leaf(), first);
    for (int i = 1; i < siblings.length; i++) {
      Levels before = siblings[i - 1].leaf().levels();
      if (!areEqual(before, siblings[i].leaf().levels())) {
        other.clear();
        addPlacesOf(shared, siblings[i].leaf(), other);
        if (!areEqual(first, other)) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean areEqual(Levels one, Levels other) {
    return Arrays.equals(one.array(), 0, one.size(), other.array(), 0, other.size());
  }

  /** Adds what a leaf says of a struct around it: its levels, without all that lies deeper. */
  public static void addPlacesOf(Field.Depth struct, Leaf within, Levels to) {
    int[] both = within.levels().array();
    int size = within.levels().size();
    int at = to.extend(size);
    int[] places = to.array();
    for (int i = 0; i < size; i++) {
      int repetition = Levels.repetition(both[i]);
      places[at] = Levels.of(repetition, Math.min(Levels.definition(both[i]), struct.present()));
      at += (repetition - struct.repetition() - 1) >>> 31;
    }
    to.cutTo(at);
  }

  /** Whether no map, all of whose keys are there and primitive, has a key twice. */
  public static boolean hasDistinctKeys(Field map) {
    Leaf keys = map.leaf();
    int[] both = keys.levels().array();
    int at = 0;
    int count = 0;
    for (int i = 0; i < keys.levels().size(); i++) {
      count += Levels.definition(both[i]) == keys.definition() ? 1 : 0;
      if (i + 1 == keys.levels().size() || Levels.repetition(both[i + 1]) < map.nextEntry()) {
        if (keys.hasTwins(at, count)) {
          return false;
        }
        at = keys.skip(at, count);
        count = 0;
      }
    }
    return true;
  }
}
