package io.kelpline.ingest.landing;

import static io.kelpline.ingest.Rig.ids;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kelpline.core.notice.Notice;
import io.kelpline.engine.identity.Occasion;
import io.kelpline.ingest.Driver;
import io.kelpline.ingest.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class MirrorPropertyTest {
  private static final List<String> NAMES = List.of("a.json", "b.json", "c.json");

  /** The model is the folder itself. */
  @Property(tries = 12, seed = "2026", shrinking = ShrinkingMode.OFF)
  void withReplaceAndRemoveTheTableMirrorsTheFolderWhateverTheOrderOfNotices(@ForAll long seed)
      throws IOException {
    var random = new Random(seed);
    Path folder = Files.createTempDirectory("mirror");
    Rig rig = Rig.inFolder(folder).with("onChange", "replace").with("onDelete", "remove");
    rig.zone.put("_keeps-the-source-from-being-empty", "");
    Map<String, List<Integer>> model = new HashMap<>();
    List<Notice.File> notices = new ArrayList<>();
    try (Driver driver = rig.driver()) {
      for (int id = 1; id <= 25; id++) {
        String name = NAMES.get(random.nextInt(NAMES.size()));
        String other = NAMES.get(random.nextInt(NAMES.size()));
        switch (model.containsKey(name) ? random.nextInt(5) : 0) {
          case 0 -> {
            rig.zone.put(name, ids(id));
            model.put(name, new ArrayList<>(List.of(id)));
          }
          case 1 -> {
            rig.zone.append(name, ids(id));
            model.get(name).add(id);
          }
          case 2 -> rig.zone.put(name, ids(model.get(name).stream().mapToInt(i -> i).toArray()));
          case 3 -> {
            rig.zone.rename(name, other);
            model.put(other, model.remove(name));
          }
          default -> {
            rig.zone.delete(name);
            model.remove(name);
          }
        }
        for (String present : model.keySet()) {
          notices.add(driver.notice(present));
        }
        if (random.nextInt(3) == 0) {
          List<Notice.File> some =
              new ArrayList<>(notices.subList(Math.max(0, notices.size() - 8), notices.size()));
          Collections.shuffle(some, random);
          List<Notice> given = new ArrayList<>(some.subList(0, random.nextInt(some.size() + 1)));
          given.add(driver.deletion(other));
          driver.ingest(given, Occasion.ANNOUNCED);
        }
      }
      driver.sync(NAMES.toArray(String[]::new));

      assertThat(rig.tableIds())
          .containsExactlyInAnyOrderElementsOf(Iterables.concat(model.values()));
    } finally {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }
}
