package io.kelpline.tables.delta;

import io.kelpline.testkit.NeedsSeaweedFs;
import io.kelpline.testkit.SharedSeaweed;
import java.util.UUID;

@NeedsSeaweedFs
class FilerDeltaSinkTest extends DeltaSinkContract {
  @Override
  protected String newLocation() {
    return "seaweedfs://%s/tables/%s"
        .formatted(SharedSeaweed.get().filerAddress(), UUID.randomUUID());
  }
}
