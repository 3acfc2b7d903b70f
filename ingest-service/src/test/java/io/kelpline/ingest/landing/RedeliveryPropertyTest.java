package io.kelpline.ingest.landing;

import static io.kelpline.ingest.Rig.eventually;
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
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class RedeliveryPropertyTest {
  private static final String JOB = "job";

  @Property(tries = 12, seed = "2027", shrinking = ShrinkingMode.OFF)
  void randomSendsCorrectionsMovesAndRerunsGiveTheTableOfTheModel(@ForAll long seed)
      throws IOException, InterruptedException {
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
    // The files that each name has in the store now.
    private final Map<String, Map<String, List<Integer>>> files = new HashMap<>();
    private int lastId;
    private int lastName;

    RandomHistory(Random random, LandingZone zone, Driver driver) {
      this.random = random;
      this.zone = zone;
      this.driver = driver;
    }

    void step() throws IOException, InterruptedException {
      String name = List.of("a.json", "b.json", JOB).get(random.nextInt(3));
      int choice = random.nextInt(10);
      if (choice == 0 && model.canSettle()) {
        boolean replace = random.nextBoolean();
        told.add(replace ? "as replace" : "as append");
        driver.settle(replace ? "replace" : "append");
        model.settle(replace);
      } else if ((choice == 1 || choice == 2) && files.containsKey(name) && model.isPlain(name)) {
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
      boolean repeats = files.containsKey(name) && model.isPlain(name) && random.nextInt(5) == 0;
      List<Integer> rows = repeats ? model.anyLoaded(name, random) : nextRows(name);
      told.add(name + " " + rows);
      driver.load(name, text(rows));
      files.put(name, Map.of(name, rows));

      model.deliver(name, List.of(rows));
    }

    /** By a rename, or by a copy and a delete, between which a slow mover's copy is held. */
    private void move(String name) throws IOException, InterruptedException {
      String archive = "archive/" + "x".repeat(++lastName) + "/";
      String how = List.of("rename", "copy", "slow copy").get(random.nextInt(3));
      told.add(name + " to " + archive + " by " + how);
      List<String> changed = new ArrayList<>();
      for (var file : files.remove(name).entrySet()) {
        String from = file.getKey();
        if (how.equals("rename")) {
          zone.rename(from, archive + from);
        } else {
          zone.put(archive + from, text(file.getValue()));
          if (how.equals("slow copy")) {
            assertThat(driver.sync(archive + from))
                .as("%s", told)
                .containsExactly(archive + from + " held");
          }
          // Out of sight, so that no new file is given its inode.
          zone.rename(from, "_old/" + ++lastName);
        }
        changed.addAll(List.of(archive + from, from));
      }
      driver.sync(changed.toArray(String[]::new));
      driver.scheduler.settleCopies();
      eventually(
          () ->
              assertThat(driver.held()).as("%s", told).noneMatch(held -> held.startsWith(archive)));
      model.move(name, archive + name);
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
      Map<String, List<Integer>> written = new TreeMap<>();
      for (List<Integer> part : parts) {
        String name = "%s/part-%d.json".formatted(JOB, ++lastName);
        written.put(name, part);
        zone.put(name, text(part));
      }
      zone.put(JOB + "/_SUCCESS", "");
      driver.scheduler.jobFolders().sawMarkerIn(zone.path(JOB));
      driver.sync(written.keySet().toArray(String[]::new));
      files.put(JOB, written);
      model.deliver(JOB, parts);
    }

    private static String text(List<Integer> rows) {
      return ids(Ints.toArray(rows));
    }
  }
}
