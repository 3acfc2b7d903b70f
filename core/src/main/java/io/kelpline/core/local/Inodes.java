package io.kelpline.core.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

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
import org.jspecify.annotations.Nullable;

/** Turns one {@code lstat} into an entry. */
final class Inodes {
  private static final int TYPE_BITS = 0170000;
  private static final int REGULAR_FILE = 0100000;
  private static final int DIRECTORY = 0040000;

  private Inodes() {}

  /** Null if nothing is there, or a link, FIFO, socket or device. */
  static @Nullable Entry describe(Path file, String path) throws IOException {
    Map<String, Object> stat;
    try {
      stat =
          Files.readAttributes(file, "unix:mode,ino,size,lastModifiedTime,ctime", NOFOLLOW_LINKS);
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
              ((FileTime) requireNonNull(stat.get("lastModifiedTime"))).toInstant(),
              ((FileTime) requireNonNull(stat.get("ctime"))).toInstant());
      default -> null;
    };
  }

  // Without the device number: a remount can change it, which would make every file look new.
  static StoredFile file(String path, long inode, long size, Instant modified, Instant changed) {
    String version =
        Fingerprint.of(
            Fingerprint.hasher()
                .putLong(inode)
                .putLong(size)
                .putLong(modified.getEpochSecond())
                .putInt(modified.getNano()));
    String origin = Fingerprint.of(Fingerprint.hasher().putLong(inode));
    return new StoredFile(
        path, size, version, origin, null, modified, changed, StoredFile.Completeness.UNKNOWN);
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
