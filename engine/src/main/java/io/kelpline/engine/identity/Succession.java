package io.kelpline.engine.identity;

import static java.util.Objects.requireNonNull;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Hold;
import io.kelpline.checkpoint.RowSet;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Whose place a held delivery takes if it is settled as a replacement: that of the loaded one which
 * it repeats, or of the last correction of that one to be loaded before it.
 */
public final class Succession {
  // More than the last are needed only where an operator gives some up.
  private static final int MOST_CORRECTIONS = 8;

  private Succession() {}

  /**
   * Its {@link Hold#comparedWith}.
   *
   * @param loaded row sets of the last delivery that is loaded
   * @param held the parts of each delivery that is held there, newest first
   * @param repeated the one of those that it repeats, if it is apart from the loaded one
   */
  public static List<RowSet> of(
      List<RowSet> loaded, List<List<FileRecord>> held, @Nullable List<FileRecord> repeated) {
    Set<RowSet> line = new LinkedHashSet<>(repeated == null ? loaded : comparedWith(repeated));
    Set<RowSet> ofHeld = held.stream().map(Succession::own).collect(Collectors.toSet());
    List<RowSet> corrections =
        held.stream()
            .filter(
                parts -> parts.equals(repeated) || !Collections.disjoint(line, comparedWith(parts)))
            .map(Succession::own)
            .limit(MOST_CORRECTIONS)
            .toList();
    line.removeAll(ofHeld);
    line.addAll(corrections);
    return List.copyOf(line);
  }

  /** The row set by which a held delivery will be known once it is loaded. */
  static RowSet own(List<FileRecord> parts) {
    return new RowSet(parts.get(0).path(), parts.get(0).version());
  }

  static List<RowSet> comparedWith(List<FileRecord> parts) {
    return requireNonNull(parts.get(0).hold()).comparedWith();
  }
}
