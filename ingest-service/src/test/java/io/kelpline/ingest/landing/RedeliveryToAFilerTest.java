package io.kelpline.ingest.landing;

import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;

@NeedsSeaweedFs
class RedeliveryToAFilerTest extends RedeliveryContract {
  @Override
  LandingZone newZone() {
    return LandingZone.filer();
  }
}
