package io.kelpline.filer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.core.options.Options;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

@NeedsSeaweedFs
class PathLockTest {
  private final LandingZone zone = LandingZone.filer();

  @Test
  void aFrozenHolderLosesItsLockAndDoesNotWriteWhenItWakes() throws IOException {
    try (Filers warm = new Filers(zone.source().addresses(), Options.defaults())) {
      // A JVM's first call loads gRPC, which may take longer than the lease.
      var unused = warm.current().clock();
    }
    Options shortLease = Options.of(Map.of("filerTimeout", "2s"));
    try (Filers frozen = new Filers(zone.source().addresses(), shortLease);
        Filers other = new Filers(zone.source().addresses(), Options.defaults());
        PathLock first = PathLock.acquire(frozen.current(), zone.path("0.json"));
        PathLock second = PathLock.acquire(other.current(), zone.path("0.json"))) {
      second.requireFreeToWrite();

      assertThatThrownBy(first::requireFreeToWrite).hasMessageContaining("ran out");
    }
  }

  @Test
  void theNameOfALockNeverChanges() {
    assertThat(PathLock.name("/t/0.json")).isEqualTo("kelpline.create:/t/0.json");
  }
}
