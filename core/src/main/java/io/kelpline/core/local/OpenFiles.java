package io.kelpline.core.local;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * The files that processes have open, as far as {@code /proc} shows them: not those of another
 * machine or container, nor of another user unless this one is root. For one thread at a time.
 */
final class OpenFiles {
  private static final String UNLINKED = " (deleted)";

  // By name, since looking at every open file could hang on an unrelated mount.
  private final ListMultimap<String, Path> descriptors = ArrayListMultimap.create();
  private Instant listedAt = Instant.MIN;

  /** It may miss a writer that has opened the file since that time. */
  boolean hasWriter(Path file, Instant openedBy) {
    if (!listedAt.isAfter(openedBy)) {
      list();
    }
    return descriptors.get(String.valueOf(file.getFileName())).stream()
        .anyMatch(descriptor -> writesTo(descriptor, file));
  }

  private void list() {
    listedAt = Instant.now();
    descriptors.clear();
    for (Path process : numbered(Path.of("/proc"))) {
      for (Path descriptor : numbered(process.resolve("fd"))) {
        try {
          String name = String.valueOf(Files.readSymbolicLink(descriptor).getFileName());
          descriptors.put(name.replace(UNLINKED, ""), descriptor);
        } catch (IOException e) {
          // It has been closed.
        }
      }
    }
  }

  private static List<Path> numbered(Path folder) {
    List<Path> entries = new ArrayList<>();
    try (DirectoryStream<Path> listing = Files.newDirectoryStream(folder, "[0-9]*")) {
      listing.forEach(entries::add);
    } catch (IOException | DirectoryIteratorException e) {
      // The process has ended or is another user's, or the system has no /proc.
    }
    return entries;
  }

  private static boolean writesTo(Path descriptor, Path file) {
    try {
      // The link's own mode is the one that the file was opened with.
      return Files.getPosixFilePermissions(descriptor, NOFOLLOW_LINKS)
              .contains(PosixFilePermission.OWNER_WRITE)
          && Files.isSameFile(descriptor, file);
    } catch (IOException e) {
      return false;
    }
  }
}
