package io.kelpline.ingest.landing;

import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;

@NeedsSeaweedFs
class WhatLandsFromAFilerTest extends WhatLandsContract {
  @Override
  LandingZone newZone() {
    return LandingZone.filer();
  }
}
