package io.kelpline.filer;

import static io.kelpline.testkit.FileStoreContract.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.core.options.Options;
import io.kelpline.core.store.StoredFile;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.servers.VolumeServer;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;
import io.kelpline.testkit.SharedSeaweed;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@NeedsSeaweedFs
class FrozenVolumeTest {
  @TempDir Path temp;

  @Test
  void onlyTheFilesOfAFrozenVolumeServerWaitAndTheFilerCountsAsUp() throws Exception {
    SeaweedServer server = SharedSeaweed.get();
    LandingZone zone = LandingZone.filer();
    try (VolumeServer second = server.startVolumeServer(temp);
        var patient = new FilerStore(zone.source(), Options.of(Map.of("filerTimeout", "1h")));
        var impatient = new FilerStore(zone.source(), Options.of(Map.of("filerTimeout", "3s")))) {
      LandingZone.filer(server, zone.source().path(), second).put("stuck", "1");
      zone.put("free", "2");
      StoredFile stuck = patient.stat(zone.path("stuck")).orElseThrow();
      second.freeze();

      assertThatThrownBy(() -> text(impatient, stuck))
          .isExactlyInstanceOf(IOException.class)
          .hasMessageContaining("a volume server that holds it may be down");
      patient.check();
      assertThat(text(patient, patient.stat(zone.path("free")).orElseThrow())).isEqualTo("2");

      second.thaw();
      assertThat(text(patient, stuck)).isEqualTo("1");
    }
  }
}
