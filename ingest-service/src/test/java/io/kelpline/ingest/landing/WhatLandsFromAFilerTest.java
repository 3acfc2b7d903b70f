package io.kelpline.ingest.landing;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.tables.storage.IoCounters;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;
import java.io.IOException;
import org.junit.jupiter.api.Test;

@NeedsSeaweedFs
class WhatLandsFromAFilerTest extends WhatLandsContract {
  @Override
  LandingZone newZone() {
    return LandingZone.filer();
  }

  @Test
  void aFileThatGrowsOrIsRenamedIsReadOnlyFromItsLastOldBlockOn() throws IOException {
    start("schemaHints", "id BIGINT");
    var input = new IoCounters(rig.metrics, "seaweedfs", IoCounters.Purpose.INPUT);
    String row = "1," + "x".repeat(1_000) + "\n";
    driver.load("a.csv", "id,text\n" + row.repeat(6_000));
    long before = input.total().bytesRead();
    zone.append("a.csv", "2,y\n");
    assertThat(driver.sync("a.csv")).containsExactly("a.csv loaded");
    zone.append("a.csv", "3,z\n");
    zone.rename("a.csv", "b.csv");
    assertThat(driver.sync("b.csv")).containsExactly("b.csv loaded");
    // Each time also the head, for its names. The whole file twice would be 12 MB.
    assertThat(input.total().bytesRead() - before).isLessThan(2 << 20);

    // The digest that was continued is that of the whole.
    assertThat(driver.load("b.csv", "id,text\n" + row.repeat(6_000) + "2,y\n3,z\n"))
        .containsExactly("b.csv unchanged");
    assertThat(rig.tableIds()).hasSize(6_002).containsOnlyOnce(2, 3);
  }
}
