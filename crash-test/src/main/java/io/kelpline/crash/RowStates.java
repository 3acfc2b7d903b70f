package io.kelpline.crash;

import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.HashCode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The rows that a scenario may have in the table: those last seen, then those that its steps lead
 * to. A reader may miss a state, but never sees one out of order.
 */
final class RowStates {
  private final int id;
  private final Scenario scenario;
  private final Instant begunAt = Instant.now();
  private final List<Multiset<Integer>> states = new ArrayList<>(List.of(ImmutableMultiset.of()));
  private final Set<HashCode> deliveries = new HashSet<>();

  RowStates(int id, Scenario scenario) {
    this.id = id;
    this.scenario = scenario;
  }

  /** What its rows have as their file's number, and its files' names begin with. */
  int id() {
    return id;
  }

  Scenario scenario() {
    return scenario;
  }

  Instant begunAt() {
    return begunAt;
  }

  synchronized void sends(byte[] content) {
    deliveries.add(Whereabouts.digest(content));
  }

  /** The digests of all that it has sent. */
  synchronized Set<HashCode> deliveries() {
    return Set.copyOf(deliveries);
  }

  /** Before the step that leads to these rows. */
  synchronized void expect(Span... spans) {
    states.add(Span.rows(spans));
  }

  /** Whether the table may have these rows now. From then on it may not go back. */
  synchronized boolean advanceTo(Multiset<Integer> rows) {
    int at = states.lastIndexOf(rows);
    states.subList(0, Math.max(0, at)).clear();
    return at >= 0;
  }

  synchronized boolean isLastSeen() {
    return states.size() == 1;
  }

  synchronized Multiset<Integer> last() {
    return states.get(states.size() - 1);
  }

  @Override
  public String toString() {
    return "scenario %d (%s)".formatted(id, scenario.words);
  }
}
