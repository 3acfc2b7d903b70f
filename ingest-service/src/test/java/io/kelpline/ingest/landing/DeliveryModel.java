package io.kelpline.ingest.landing;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multisets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** The rules of docs/deliveries.md on lists of ids. Equal lists of parts are equal bytes. */
final class DeliveryModel {
  /** One file, or a job's parts. */
  private static final class Delivery {
    final List<List<Integer>> parts;
    List<Integer> inTable = List.of();
    boolean held;
    Delivery comparedWith;
    // The delivery under which its rows count, once another has extended or repeated it.
    Delivery heir;

    Delivery(List<List<Integer>> parts) {
      this.parts = parts;
    }

    List<Integer> rows() {
      return parts.stream().flatMap(List::stream).toList();
    }

    boolean hasBytesOf(Delivery other) {
      return HashMultiset.create(parts).equals(HashMultiset.create(other.parts));
    }
  }

  private final Map<String, List<Delivery>> byName = new HashMap<>();

  private List<Delivery> at(String name) {
    return byName.computeIfAbsent(name, first -> new ArrayList<>());
  }

  private static Delivery lastLoaded(List<Delivery> deliveries) {
    return Lists.reverse(deliveries).stream()
        .filter(each -> !each.inTable.isEmpty())
        .findFirst()
        .orElse(null);
  }

  void deliver(String name, List<List<Integer>> parts) {
    List<Delivery> before = at(name);
    var next = new Delivery(parts);
    Delivery last = lastLoaded(before);
    Delivery same =
        before.stream()
            .filter(each -> !each.inTable.isEmpty() && each.hasBytesOf(next))
            .findFirst()
            .orElse(null);
    if (same != null) {
      takeOver(next, same);
    } else if (last != null && shared(last.inTable, next.rows()) == last.inTable.size()) {
      takeOver(next, last);
    } else if ((last == null || isApart(last.inTable, next.rows()))
        && before.stream().allMatch(each -> !each.held || isApart(each.rows(), next.rows()))) {
      next.inTable = next.rows();
    } else {
      next.held = true;
      // Apart from the loaded one, it corrects whatever the held one does that it repeats.
      next.comparedWith =
          last != null && !isApart(last.inTable, next.rows())
              ? last
              : Lists.reverse(before).stream()
                  .filter(each -> each.held && !isApart(each.rows(), next.rows()))
                  .findFirst()
                  .orElseThrow()
                  .comparedWith;
    }
    before.add(next);
  }

  private static void takeOver(Delivery next, Delivery earlier) {
    next.inTable = next.rows();
    earlier.inTable = List.of();
    earlier.heir = next;
  }

  private static int shared(List<Integer> some, List<Integer> others) {
    return Multisets.intersection(HashMultiset.create(some), HashMultiset.create(others)).size();
  }

  private static boolean isApart(List<Integer> some, List<Integer> others) {
    return 10 * shared(some, others) < Math.min(some.size(), others.size());
  }

  /** The rows of one of the files that are loaded under a name. */
  List<Integer> anyLoaded(String name, Random random) {
    List<Delivery> loaded = at(name).stream().filter(each -> !each.inTable.isEmpty()).toList();
    return loaded.get(random.nextInt(loaded.size())).rows();
  }

  /** The last delivery under a name goes to another. */
  void move(String from, String to) {
    at(to).add(at(from).remove(at(from).size() - 1));
  }

  /** Whether the file that a name has now is loaded, and nothing under it is held. */
  boolean isPlain(String name) {
    return !at(name).isEmpty()
        && !Iterables.getLast(at(name)).inTable.isEmpty()
        && at(name).stream().noneMatch(each -> each.held);
  }

  /**
   * Whether every held delivery's predecessor is as it was, which the rules for settling assume.
   */
  boolean canSettle() {
    return all().noneMatch(each -> each.held && each.comparedWith.heir != null);
  }

  void settle(boolean replace) {
    for (List<Delivery> deliveries : byName.values()) {
      Map<Delivery, Delivery> successors = new HashMap<>();
      for (Delivery delivery : deliveries) {
        if (delivery.held) {
          if (replace) {
            successors.getOrDefault(delivery.comparedWith, delivery.comparedWith).inTable =
                List.of();
            successors.put(delivery.comparedWith, delivery);
          }
          delivery.held = false;
          delivery.inTable = delivery.rows();
        }
      }
    }
  }

  private Stream<Delivery> all() {
    return byName.values().stream().flatMap(List::stream);
  }

  List<Integer> table() {
    return all().flatMap(each -> each.inTable.stream()).toList();
  }

  long heldParts() {
    return all().filter(each -> each.held).mapToLong(each -> each.parts.size()).sum();
  }
}
