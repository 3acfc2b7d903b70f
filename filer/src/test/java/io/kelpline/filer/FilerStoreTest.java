package io.kelpline.filer;

import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.testkit.FileStoreContract;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;

@NeedsSeaweedFs
class FilerStoreTest extends FileStoreContract {
  @Override
  protected LandingZone newZone() {
    return LandingZone.filer();
  }

  @Override
  protected FileStore open(Location source) {
    return new FilerStore(source, Options.defaults());
  }
}
