package io.kelpline.simulation.model;

import com.google.common.collect.ImmutableSortedMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * The rows that one story may have in the table: a series of stages, each with its alternatives.
 * The table may skip stages, but never goes back to one, and must end in the last.
 */
final class Expectation {
  private final List<List<Multiset<Long>>> stages = new ArrayList<>();
  private int reached;
  private Multiset<Long> seen = ImmutableSortedMultiset.of();
  private boolean anythingGoes;

  Expectation() {
    then(List.of());
  }

  void then(List<Long> rows) {
    thenOneOf(List.of(rows));
  }

  void thenOneOf(Collection<List<Long>> alternatives) {
    stages.add(alternatives.stream().<Multiset<Long>>map(ImmutableSortedMultiset::copyOf).toList());
  }

  /** For a file that is deleted before it may have been read. */
  void thenAnyStageSoFar() {
    stages.add(stages.stream().skip(reached).flatMap(List::stream).toList());
  }

  /** Until {@link #settle}, for changes between which the table promises no order. */
  void meanwhileAnything() {
    anythingGoes = true;
  }

  boolean isMet() {
    return lastStage().contains(seen);
  }

  private List<Multiset<Long>> lastStage() {
    return stages.get(stages.size() - 1);
  }

  /** From now on only the last stage is right. */
  void settle() {
    reached = stages.size() - 1;
    anythingGoes = false;
  }

  /** Takes the story's rows in the table's next version, and says what is wrong with them. */
  Optional<String> see(Collection<Long> rows) {
    seen = ImmutableSortedMultiset.copyOf(rows);
    for (int stage = reached; stage < stages.size() && !anythingGoes; stage++) {
      if (stages.get(stage).contains(seen)) {
        reached = stage;
        return Optional.empty();
      }
    }
    return anythingGoes ? Optional.empty() : Optional.of(difference());
  }

  String difference() {
    Multiset<Long> wanted = lastStage().get(lastStage().size() - 1);
    return "it has %d rows, with %s missing and %s too many"
        .formatted(
            seen.size(), Multisets.difference(wanted, seen), Multisets.difference(seen, wanted));
  }
}
