package io.kelpline.engine.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.core.Outages;
import io.kelpline.core.local.LocalStore;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.notifier.PathFilter;
import io.kelpline.testkit.LandingZone;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WalkTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 100})
  void itTakesUrgentFoldersFirstThenGoesOnFromWhereItWasHoweverFewItMayKeep(
      int foldersKept, @TempDir Path folder) {
    LandingZone zone = LandingZone.folder(folder);
    List.of(
            "0.json",
            "a/1.json",
            "a/z/2.json",
            "a-b/3.json",
            "b/4.json",
            "b/c/5.json",
            "b/d/6.json",
            "c/7.json")
        .forEach(name -> zone.put(name, ""));
    List<String> seen = new ArrayList<>();
    try (FileStore store = new LocalStore(zone.source())) {
      new Walk(
              store,
              new PathFilter(zone.source(), Options.defaults(), List.of()),
              Outages.waitedOut(),
              file -> seen.add(Path.of(file.path()).getFileName().toString().substring(0, 1)),
              foldersKept)
          .all(List.of(zone.path("a-b")), zone.path("b/d"));
    }
    assertThat(seen).containsExactly("3", "6", "7", "0", "1", "2", "4", "5");
  }
}
