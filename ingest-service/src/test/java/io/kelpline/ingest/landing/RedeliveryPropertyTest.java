package io.kelpline.ingest.landing;

import static io.kelpline.ingest.Rig.ids;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.primitives.Ints;
import io.kelpline.ingest.Driver;
import io.kelpline.ingest.Rig;
import io.kelpline.testkit.LandingZone;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class RedeliveryPropertyTest {
  private static final String JOB = "job";

  @Property(tries = 8, seed = "2027", shrinking = ShrinkingMode.OFF)
  void randomSendsCorrectionsMovesAndRerunsGiveTheTableOfTheModel(@ForAll long seed)
      throws IOException {
    Path folder = Files.createTempDirectory("redelivery");
    Rig rig = Rig.inFolder(folder).with("schema", "id BIGINT");
    try (Driver driver = rig.driver()) {
      var history = new RandomHistory(new Random(seed), rig.zone, driver);
      for (int step = 0; step < 30; step++) {
        history.step();
        assertThat(rig.tableIds())
            .as("%s", history.told)
            .containsExactlyInAnyOrderElementsOf(history.model.table());
        assertThat((long) driver.held().size())
            .as("%s", history.told)
            .isEqualTo(history.model.heldParts());
      }
    } finally {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private static final class RandomHistory {
    final DeliveryModel model = new DeliveryModel();
    final List<String> told = new ArrayList<>();
    private final Random random;
    private final LandingZone zone;
    private final Driver driver;
    private final Map<String, List<List<Integer>>> sent = new HashMap<>();
    private final Set<String> present = new HashSet<>();
    private int lastId;
    private int lastName;

    RandomHistory(Random random, LandingZone zone, Driver driver) {
      this.random = random;
      this.zone = zone;
      this.driver = driver;
    }

    void step() throws IOException {
      String name = List.of("a.json", "b.json", JOB).get(random.nextInt(3));
      int choice = random.nextInt(10);
      if (choice == 0 && model.canSettle()) {
        boolean replace = random.nextBoolean();
        told.add(replace ? "as replace" : "as append");
        driver.settle(replace ? "replace" : "append");
        model.settle(replace);
      } else if (choice == 1 && present.contains(name) && model.isPlain(name)) {
        move(name);
      } else if (name.equals(JOB)) {
        runJob();
      } else {
        send(name);
      }
    }

    private int newId() {
      return ++lastId;
    }

    /** Another day, a correction, a longer export or an earlier day's rows, but never growth. */
    private List<Integer> nextRows(String name) {
      List<List<Integer>> before = sent.computeIfAbsent(name, first -> new ArrayList<>());
      int kind = before.isEmpty() ? 0 : random.nextInt(4);
      List<Integer> rows = new ArrayList<>(List.of(newId()));
      if (kind == 0) {
        IntStream.range(0, random.nextInt(1, 12)).forEach(i -> rows.add(newId()));
        rows.add(lastId);
      } else {
        List<Integer> earlier =
            kind == 1 ? before.get(random.nextInt(before.size())) : Iterables.getLast(before);
        rows.addAll(
            kind == 2 ? earlier : earlier.subList(0, random.nextInt(1, earlier.size() + 1)));
      }
      before.add(rows);
      return rows;
    }

    private void send(String name) throws IOException {
      boolean repeats = present.contains(name) && model.isPlain(name) && random.nextInt(5) == 0;
      List<Integer> rows = repeats ? Iterables.getLast(sent.get(name)) : nextRows(name);
      told.add(name + " " + rows);
      driver.load(name, text(rows));
      present.add(name);
      model.deliver(name, List.of(rows));
    }

    private void move(String name) throws IOException {
      String target = "archive/" + "x".repeat(++lastName) + "/" + name;
      told.add(name + " to " + target);
      if (random.nextBoolean()) {
        zone.rename(name, target);
      } else {
        zone.put(target, text(Iterables.getLast(sent.get(name))));
        zone.delete(name);
      }
      driver.sync(target, name);
      present.remove(name);
      model.move(name, target);
    }

    private void runJob() throws IOException {
      boolean isFirst = !sent.containsKey(JOB);
      List<Integer> rows = new ArrayList<>(nextRows(JOB));
      Collections.shuffle(rows, random);
      List<List<Integer>> parts = Lists.partition(rows, random.nextInt(2, rows.size() + 1));
      told.add(JOB + " " + parts);
      // The old parts are kept out of sight, so that no new one is given their inodes.
      if (!isFirst) {
        zone.rename(JOB, "_old/" + ++lastName);
      }
      List<String> names = new ArrayList<>();
      for (List<Integer> part : parts) {
        names.add("%s/part-%d.json".formatted(JOB, ++lastName));
        zone.put(Iterables.getLast(names), text(part));
      }
      zone.put(JOB + "/_SUCCESS", "");
      driver.scheduler.jobFolders().sawMarkerIn(zone.path(JOB));
      driver.sync(names.toArray(String[]::new));
      model.deliver(JOB, parts);
    }

    private static String text(List<Integer> rows) {
      return ids(Ints.toArray(rows));
    }
  }
}
