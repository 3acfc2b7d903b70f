package io.kelpline.ingest;

import static io.kelpline.ingest.Rig.ids;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.engine.identity.Occasion;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManifestFirstTest {
  @TempDir Path folder;

  @Test
  void aManifestLeavesTheFormatToTheDataEvenBesideAFileThatFails() throws IOException {
    Rig rig = Rig.inFolder(folder).with("schema", "id BIGINT");
    try (Driver driver = rig.driver()) {
      assertThat(driver.load("manifest.json", ids(9))).containsExactly("manifest.json skipped");

      rig.zone.put("broken.json", "no object");
      rig.zone.put("index.json", ids(8));
      assertThat(driver.sync("broken.json", "index.json"))
          .containsExactlyInAnyOrder("broken.json failed", "index.json skipped");

      assertThat(driver.load("a.csv", "id\n1\n")).containsExactly("a.csv loaded");
    }
    assertThat(rig.tableIds()).containsExactly(1);
  }

  @Test
  void aTableOfThatFormatTakesSuchFiles() throws IOException {
    Rig rig = Rig.inFolder(folder);
    try (Driver driver = rig.driver()) {
      driver.load("metadata.json", ids(1));
      rig.zone.put("index.json", ids(2));
      rig.zone.put("a.json", ids(3));
      driver.sync("index.json", "a.json");

      assertThat(driver.ingest(List.of(driver.notice("metadata.json")), Occasion.RETRY))
          .containsExactly("metadata.json loaded");
    }
    assertThat(rig.tableIds()).containsExactlyInAnyOrder(1, 2, 3);
  }
}
