package io.kelpline.core.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import io.kelpline.core.store.Entry;
import io.kelpline.core.store.Fingerprint;
import io.kelpline.core.store.StoredFile;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Turns one {@code lstat} into an entry. */
final class Inodes {
  private static final int TYPE_BITS = 0170000;
  private static final int REGULAR_FILE = 0100000;
  private static final int DIRECTORY = 0040000;
  private static final String ATTRIBUTES =
      "unix:mode,dev,ino,size,creationTime,lastModifiedTime,ctime";
  private static final Set<Object> DEVICES_WITH_BIRTH_TIMES = ConcurrentHashMap.newKeySet();

  private Inodes() {}

  /** Null if nothing is there, or a link, FIFO, socket or device. */
  static @Nullable Entry describe(Path file, String path) throws IOException {
    Map<String, Object> stat;
    try {
      stat = Files.readAttributes(file, ATTRIBUTES, NOFOLLOW_LINKS);
    } catch (FileSystemException e) {
      if (meansAbsent(e)) {
        return null;
      }
      throw e;
    }
    return switch ((int) requireNonNull(stat.get("mode")) & TYPE_BITS) {
      case DIRECTORY -> new Entry.Folder(path);
      case REGULAR_FILE ->
          file(
              path,
              (long) requireNonNull(stat.get("ino")),
              (long) requireNonNull(stat.get("size")),
              hasBirthTime(file, stat) ? time(stat, "creationTime") : null,
              time(stat, "lastModifiedTime"),
              time(stat, "ctime"));
      default -> null;
    };
  }

  /**
   * For want of a birth time, the JDK gives 1970 or the modification time. A quick writer's file
   * has the latter too, so its folders are asked.
   */
  private static boolean hasBirthTime(Path file, Map<String, Object> stat) {
    Object device = requireNonNull(stat.get("dev"));
    Instant born = time(stat, "creationTime");
    if (born.equals(Instant.EPOCH)) {
      return false;
    }
    if (DEVICES_WITH_BIRTH_TIMES.contains(device)) {
      return true;
    }
    boolean has = !born.equals(time(stat, "lastModifiedTime")) || folderHasBirthTime(file, device);
    if (has) {
      DEVICES_WITH_BIRTH_TIMES.add(device);
    }
    return has;
  }

  private static boolean folderHasBirthTime(Path file, Object device) {
    Path folder = file.getParent();
    if (folder == null) {
      return false;
    }
    try {
      Map<String, Object> stat = Files.readAttributes(folder, ATTRIBUTES);
      return device.equals(stat.get("dev")) && hasBirthTime(folder, stat);
    } catch (IOException e) {
      // It has moved or gone, which the file's next lookup will tell.
      return false;
    }
  }

  private static Instant time(Map<String, Object> stat, String name) {
    return ((FileTime) requireNonNull(stat.get(name))).toInstant();
  }

  // Without the device number: a remount can change it, which would make every file look new.
  static StoredFile file(
      String path,
      long inode,
      long size,
      @Nullable Instant born,
      Instant modified,
      Instant changed) {
    String version =
        Fingerprint.of(
            Fingerprint.hasher()
                .putLong(inode)
                .putLong(size)
                .putLong(modified.getEpochSecond())
                .putInt(modified.getNano()));
    String origin = Fingerprint.of(Fingerprint.hasher().putLong(inode));
    // A clock that was set back must not make a file younger than its own record.
    Instant lastChange = born == null ? changed : Comparators.max(born, changed);
    return new StoredFile(
        path,
        size,
        version,
        origin,
        null,
        born,
        modified,
        lastChange,
        StoredFile.Completeness.UNKNOWN);
  }

  // The JDK gives ENOTDIR and ELOOP no types of their own.
  private static boolean meansAbsent(FileSystemException failure) {
    String reason = String.valueOf(failure.getReason());
    return failure instanceof NoSuchFileException
        || reason.startsWith("Not a directory")
        || reason.startsWith("Too many levels of symbolic links");
  }

  static boolean isTooLong(FileSystemException failure) {
    return String.valueOf(failure.getReason()).startsWith("File name too long");
  }
}
