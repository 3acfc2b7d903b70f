package io.kelpline.core.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import io.kelpline.core.store.Bin;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.MoveTargets;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.VersionGoneException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Takes files out of a local folder. A writer that has one open goes on writing to it wherever it
 * is, so it stays in the {@link Bin} for a while, and comes back if it changes there.
 */
final class LocalRemovals {
  // A writer that is missed for this is looked for again before the file leaves the bin.
  private static final Duration BETWEEN_LOOKS_FOR_WRITERS = Duration.ofSeconds(1);

  private final FileStore store;
  private final OpenFiles openFiles = new OpenFiles();

  LocalRemovals(FileStore store) {
    this.store = store;
  }

  synchronized boolean delete(StoredFile file) throws IOException {
    return isRemovable(file) && putInBin(file.unrevised());
  }

  /** The target gets the file first, so that after a crash the bin has nothing to finish. */
  synchronized boolean move(StoredFile file, String target) throws IOException {
    if (!isRemovable(file)) {
      return false;
    }
    Path from = Names.resolve(file.path());
    Files.createDirectories(requireNonNull(Names.resolve(target).getParent()));
    // It may be there from before a crash, or before it was put back.
    Path to =
        Names.resolve(
            MoveTargets.firstFree(
                target,
                file.version(),
                path -> exists(path) && !isLinkOf(Names.resolve(path), from)));
    if (!isLinkOf(to, from) && !link(to, from) && !copy(file, to)) {
      return false;
    }
    boolean moved = putInBin(file.unrevised());
    if (!moved) {
      Files.delete(to);
    }
    return moved;
  }

  private boolean isRemovable(StoredFile file) throws IOException {
    return store
            .stat(file.path())
            .filter(now -> now.hasVersion(file.version()) && !now.hasChangedSince(file.changedAt()))
            .isPresent()
        && !openFiles.hasWriter(Names.resolve(file.path()), lately());
  }

  private static Instant lately() {
    return Instant.now().minus(BETWEEN_LOOKS_FOR_WRITERS);
  }

  /** False if another version has gone there in its place, and is back. */
  private boolean putInBin(StoredFile file) throws IOException {
    Bin.Slot slot = Bin.newSlot(file);
    String place = slot.placeOf(file.path());
    Files.createDirectories(Names.resolve(slot.path()));
    try {
      Files.move(Names.resolve(file.path()), Names.resolve(place), ATOMIC_MOVE);
    } catch (NoSuchFileException e) {
      return false;
    }
    if (isMeantFor(slot, place)) {
      return true;
    }
    var unused = putBack(slot, place);
    return false;
  }

  private boolean isMeantFor(Bin.Slot slot, String place) throws IOException {
    return store.stat(place).filter(file -> file.version().equals(slot.version())).isPresent();
  }

  /** If a new file has its name, it gets another. */
  private Optional<StoredFile> putBack(Bin.Slot slot, String place) throws IOException {
    String home = slot.homeOf(place);
    Path from = Names.resolve(place);
    // Unlike a rename, a link replaces nothing.
    if (link(Names.resolve(home), from) || isLinkOf(Names.resolve(home), from)) {
      Files.delete(from);
    } else {
      home = MoveTargets.firstFree(home, slot.version(), LocalRemovals::exists);
      Files.move(from, Names.resolve(home));
    }
    return store.stat(home);
  }

  Bin.Tidied tidyBin(String folder, Duration grace) throws IOException {
    List<StoredFile> putBack = new ArrayList<>();
    boolean isEmpty = true;
    for (Bin.Slot slot : Bin.slots(store, folder)) {
      isEmpty &= tidy(slot, grace, putBack);
    }
    if (isEmpty) {
      deleteIfEmpty(Bin.in(folder));
    }
    return new Bin.Tidied(putBack, isEmpty);
  }

  /** Says whether the slot is done with. */
  private synchronized boolean tidy(Bin.Slot slot, Duration grace, List<StoredFile> putBack)
      throws IOException {
    Entry entry;
    try (FileStore.Listing listing = store.list(slot.path())) {
      entry = listing.next();
    }
    if (entry != null) {
      Path file = Names.resolve(entry.path());
      // In this order, so that a writer cannot write and close unseen between the two looks.
      boolean isDue =
          Duration.between(slot.filledAt(), Instant.now()).compareTo(grace) >= 0
              && !openFiles.hasWriter(
                  file, Comparators.max(slot.filledAt().plusMillis(1), lately()));
      if (!isMeantFor(slot, entry.path())) {
        putBack(slot, entry.path()).ifPresent(putBack::add);
      } else if (isDue) {
        Files.delete(file);
      } else {
        return false;
      }
    }
    deleteIfEmpty(slot.path());
    return true;
  }

  private synchronized void deleteIfEmpty(String folder) throws IOException {
    try {
      Files.deleteIfExists(Names.resolve(folder));
    } catch (DirectoryNotEmptyException e) {
      // Another file has come meanwhile.
    }
  }

  private static boolean exists(String path) {
    return Files.exists(Names.resolve(path), NOFOLLOW_LINKS);
  }

  private static boolean isLinkOf(Path other, Path file) throws IOException {
    return Files.isRegularFile(other, NOFOLLOW_LINKS) && Files.isSameFile(other, file);
  }

  /** False if the name is taken or on another volume, or hard links are not allowed. */
  private static boolean link(Path name, Path file) throws IOException {
    try {
      Files.createLink(name, file);
      return true;
    } catch (FileSystemException e) {
      return false;
    }
  }

  // A copy takes long enough for the file to change, and for a crash to leave half of it.
  private boolean copy(StoredFile file, Path to) throws IOException {
    Path partial = to.resolveSibling("." + file.version() + ".part");
    try (InputStream bytes = store.read(file, 0, file.size(), FileStore.Pin.EXACT)) {
      Files.copy(bytes, partial, REPLACE_EXISTING);
      try (FileChannel copy = FileChannel.open(partial, WRITE)) {
        copy.force(true);
      }
      Files.move(partial, to);
      try (FileChannel folder = FileChannel.open(requireNonNull(to.getParent()), READ)) {
        folder.force(true);
      }
      return true;
    } catch (VersionGoneException e) {
      return false;
    } finally {
      Files.deleteIfExists(partial);
    }
  }
}
