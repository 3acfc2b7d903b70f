package io.kelpline.tables.iceberg;

import io.kelpline.testkit.NeedsSeaweedFs;
import io.kelpline.testkit.SharedSeaweed;
import java.util.UUID;

@NeedsSeaweedFs
class FilerIcebergSinkTest extends IcebergSinkContract {
  @Override
  protected String newLocation() {
    return "seaweedfs://%s/tables/%s"
        .formatted(SharedSeaweed.get().filerAddress(), UUID.randomUUID());
  }
}
