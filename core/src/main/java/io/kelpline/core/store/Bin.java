package io.kelpline.core.store;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The hidden folder through which files leave the folder that holds it. No store can delete a file
 * only if it is a certain version. So it is renamed to {@code VERSION-TIME-RANDOM/NAME} in here,
 * where nothing can replace it, and is looked at then. These names are stored.
 */
public final class Bin {
  private static final String NAME = "/.kelpline-cleaned";
  private static final Pattern SLOT = Pattern.compile("/([0-9a-f]{16})-(\\d{1,18})-[0-9a-f]{16}$");

  /**
   * A folder in a bin, for one file.
   *
   * @param version the one that was meant to go there
   */
  public record Slot(String path, String version, Instant filledAt) {
    /** Where a file goes, from its own path. */
    public String placeOf(String home) {
      return path + nameOf(home);
    }

    /** Where a file in it came from. */
    public String homeOf(String place) {
      return folderOf(folderOf(path)) + nameOf(place);
    }
  }

  /** What {@link FileStore#tidyBin} did. */
  public record Tidied(List<StoredFile> putBack, boolean isEmpty) {}

  private Bin() {}

  /** The root folder is the empty text here. */
  public static String in(String folder) {
    return folder + NAME;
  }

  public static boolean isBin(String path) {
    return path.endsWith(NAME);
  }

  /** The folder that holds a path, as {@link #in} takes it. */
  public static String folderOf(String path) {
    return path.substring(0, path.lastIndexOf('/'));
  }

  private static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/'));
  }

  public static Slot newSlot(StoredFile file) {
    Instant now = Instant.now();
    String random = Fingerprint.of(ThreadLocalRandom.current().nextLong());
    String name = file.version() + "-" + now.toEpochMilli() + "-" + random;
    return new Slot(in(folderOf(file.path())) + "/" + name, file.version(), now);
  }

  public static List<Slot> slots(FileStore store, String folder) throws IOException {
    List<Slot> slots = new ArrayList<>();
    try (FileStore.Listing listing = store.list(in(folder))) {
      for (Entry entry = listing.next(); entry != null; entry = listing.next()) {
        Matcher name = SLOT.matcher(entry.path());
        if (entry instanceof Entry.Folder && name.find()) {
          Instant filledAt = Instant.ofEpochMilli(Long.parseLong(name.group(2)));
          slots.add(new Slot(entry.path(), name.group(1), filledAt));
        }
      }
    }
    return slots;
  }
}
