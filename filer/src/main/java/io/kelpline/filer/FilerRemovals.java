package io.kelpline.filer;

import io.kelpline.core.store.Bin;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.MoveTargets;
import io.kelpline.core.store.StoredFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Takes files out of a filer's folder, through its {@link Bin}. Writers go by paths, so nothing
 * changes in there, and a file stays only as long as it takes to look at it.
 */
final class FilerRemovals {
  private final FileStore store;
  private final Filers filers;

  FilerRemovals(FileStore store, Filers filers) {
    this.store = store;
    this.filers = filers;
  }

  /**
   * False if another version has gone to the bin in its place, and is back.
   *
   * @param target a free path; null to delete the file
   */
  synchronized boolean remove(StoredFile file, @Nullable String target) throws IOException {
    Filer filer = filers.current();
    var mutations = new Mutations(filer);
    Bin.Slot slot = Bin.newSlot(file);
    String place = slot.placeOf(file.path());
    mutations.rename(file.path(), place);
    FilerEntry taken =
        filer.lookup(place).orElseThrow(() -> new IOException(place + " has vanished"));
    boolean isMeant = taken.asFile(place).version().equals(file.version());
    if (!isMeant) {
      var unused = putBack(filer, slot, taken);
    } else if (target == null) {
      mutations.delete(Mutations.deletion(place));
    } else {
      mutations.rename(place, target);
    }
    mutations.delete(Mutations.deletion(slot.path()));
    return isMeant;
  }

  /** If a new file has its name, it gets another. */
  private Optional<StoredFile> putBack(Filer filer, Bin.Slot slot, FilerEntry entry)
      throws IOException {
    var mutations = new Mutations(filer);
    String home = slot.homeOf(entry.path());
    if (filer.lookup(home).isEmpty()) {
      // A rename would replace a file that has come since.
      mutations.createIfAbsent(home, entry.node().toBuilder());
    }
    String version = entry.asFile(home).version();
    Optional<StoredFile> there = store.stat(home).filter(file -> file.version().equals(version));
    if (there.isPresent()) {
      mutations.delete(Mutations.deletion(entry.path()).setWithData(false));
      return there;
    }
    String free = MoveTargets.firstFree(home, version, path -> filer.lookup(path).isPresent());
    mutations.rename(entry.path(), free);
    return store.stat(free);
  }

  /** What a crash has left there goes back, and is taken out again if it has been loaded. */
  synchronized Bin.Tidied tidyBin(String folder) throws IOException {
    Filer filer = filers.current();
    var mutations = new Mutations(filer);
    List<StoredFile> putBack = new ArrayList<>();
    for (Bin.Slot slot : Bin.slots(store, folder)) {
      for (FilerEntry entry : filer.page(slot.path(), "", 1).entries()) {
        putBack(filer, slot, entry).ifPresent(putBack::add);
      }
      mutations.delete(Mutations.deletion(slot.path()));
    }
    if (filer.lookup(Bin.in(folder)).isPresent()) {
      mutations.delete(Mutations.deletion(Bin.in(folder)));
    }
    return new Bin.Tidied(putBack, /* isEmpty= */ true);
  }
}
