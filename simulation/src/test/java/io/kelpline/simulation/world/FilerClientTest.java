package io.kelpline.simulation.world;

import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.testkit.FileStoreContract;
import io.kelpline.testkit.LandingZone;
import java.util.Optional;
import java.util.SplittableRandom;

/** The simulated filer keeps the contract that the real stores keep. */
class FilerClientTest extends FileStoreContract {
  private record Zone(Filer filer, Location source) implements LandingZone {
    @Override
    public void put(String name, byte[] content) {
      filer.put(path(name), content);
    }

    @Override
    public void append(String name, byte[] content) {
      filer.append(path(name), content);
    }

    @Override
    public void rename(String from, String to) {
      filer.rename(path(from), path(to));
    }

    @Override
    public void delete(String name) {
      filer.delete(path(name));
    }
  }

  private final Filer filer = new Filer(Storage.CHUNKS);

  @Override
  protected FileStore open(Location source) {
    return new FilerClient(
        filer, source, (action, subject) -> Optional.empty(), new SplittableRandom(1));
  }

  @Override
  protected LandingZone newZone() {
    return sibling("");
  }

  @Override
  protected LandingZone sibling(String suffix) {
    return new Zone(filer, Filer.SOURCE.child("in" + suffix));
  }
}
