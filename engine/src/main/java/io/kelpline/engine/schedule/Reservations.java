package io.kelpline.engine.schedule;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Makes related files take turns, and no others. A holder has its turn when it is the first in line
 * for each of its keys. It joins all its lines at once, so none can wait for another in a circle.
 */
final class Reservations<T> {
  private final Map<String, Deque<T>> lines = new HashMap<>();
  private final Map<T, Set<String>> keys = new HashMap<>();

  /** Joins the lines, for a holder that is in none. */
  void reserve(T holder, Set<String> wanted) {
    keys.put(holder, wanted);
    wanted.forEach(key -> lines.computeIfAbsent(key, k -> new ArrayDeque<>(1)).add(holder));
  }

  Set<String> keysOf(T holder) {
    return keys.getOrDefault(holder, Set.of());
  }

  boolean hasTurn(T holder) {
    return keys.containsKey(holder)
        && keysOf(holder).stream()
            .allMatch(key -> requireNonNull(lines.get(key)).element().equals(holder));
  }

  /** Who is first in a line. */
  Optional<T> first(String key) {
    return Optional.ofNullable(lines.get(key)).map(Deque::element);
  }

  /** Ends a holder's turn, if it has one, and adds those whose turn begins. */
  void release(T holder, Collection<T> next) {
    Set<String> held = keys.remove(holder);
    if (held == null) {
      return;
    }
    for (String key : held) {
      Deque<T> line = requireNonNull(lines.get(key));
      line.remove(holder);
      if (line.isEmpty()) {
        lines.remove(key);
      } else if (hasTurn(line.element())) {
        next.add(line.element());
      }
    }
  }
}
