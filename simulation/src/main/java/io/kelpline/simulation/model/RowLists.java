package io.kelpline.simulation.model;

import com.google.common.collect.Sets;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.stream.Stream;

/** Puts the rows of files together. */
final class RowLists {
  private RowLists() {}

  static List<Long> both(List<Long> first, List<Long> second) {
    return all(List.of(first, second));
  }

  static List<Long> all(Collection<List<Long>> files) {
    return files.stream().flatMap(List::stream).toList();
  }

  /** What a table may have of files that load in any order, each of them whole. */
  static List<List<Long>> anyOf(List<List<Long>> files) {
    return Sets.powerSet(new LinkedHashSet<>(files)).stream().map(RowLists::all).toList();
  }

  static List<List<Long>> newFiles(Story story, int count) {
    return Stream.generate(() -> story.newRows(3, 9)).limit(count).toList();
  }
}
