package io.kelpline.engine.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ReservationsTest {
  @Property(tries = 200, seed = "2027")
  void holdersOfOneKeyTakeTurnsInOrderAndAllGetTheirs(@ForAll long seed) {
    var random = new Random(seed);
    var reservations = new Reservations<Integer>();
    Map<Integer, Set<String>> waiting = new TreeMap<>();
    Set<Integer> told = new TreeSet<>();
    for (int next = 0; next < 30 || !waiting.isEmpty(); ) {
      if (next < 30 && (told.isEmpty() || random.nextBoolean())) {
        Set<String> keys =
            random.ints(3, 0, 12).mapToObj(String::valueOf).collect(Collectors.toSet());
        waiting.put(next, keys);
        reservations.reserve(next, keys);
        if (reservations.hasTurn(next)) {
          told.add(next);
        }
        next++;
      } else {
        Integer done = Iterables.get(told, random.nextInt(told.size()));
        told.remove(done);
        waiting.remove(done);
        reservations.release(done, told);
      }
      Set<String> earlier = new HashSet<>();
      waiting.forEach(
          (holder, keys) -> {
            assertThat(told.contains(holder)).isEqualTo(Collections.disjoint(earlier, keys));
            earlier.addAll(keys);
          });
    }
  }
}
