package io.kelpline.core;

import com.google.common.base.Throwables;
import java.io.FileNotFoundException;
import java.net.SocketException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NotDirectoryException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The operating system's errors that no retry mends. The JDK gives few of them a type. */
enum SystemRefusal {
  FULL_DISK("Free some space", "No space left on device", "Disk quota exceeded"),
  DENIED("Give Kelpline's user access", "Permission denied", "Operation not permitted"),
  READ_ONLY("Mount the volume writable or choose another place,", "Read-only file system"),
  NOT_A_FOLDER("Move the file that is in the way or choose another place,", "Not a directory"),
  NAME_TOO_LONG("Use a shorter path", "File name too long");

  private final String wayOut;

  @SuppressWarnings("ImmutableEnumChecker") // List.of
  private final List<String> texts;

  SystemRefusal(String wayOut, String... texts) {
    this.wayOut = wayOut;
    this.texts = List.of(texts);
  }

  static Optional<SystemRefusal> behind(Throwable failure) {
    List<Throwable> chain = Throwables.getCausalChain(failure);
    // A firewall denies in the same words, also while a service has no server behind it.
    if (chain.stream().anyMatch(SocketException.class::isInstance)) {
      return Optional.empty();
    }
    return Arrays.stream(values()).filter(kind -> chain.stream().anyMatch(kind::is)).findFirst();
  }

  String wayOut() {
    return wayOut + " and start again; nothing is lost.";
  }

  private boolean is(Throwable cause) {
    if (cause instanceof AccessDeniedException) {
      return this == DENIED;
    }
    if (cause instanceof NotDirectoryException) {
      return this == NOT_A_FOLDER;
    }
    // The system's words come last. Anywhere else they may be part of a file's name.
    String message = String.valueOf(cause.getMessage()).strip();
    return texts.stream()
        .anyMatch(
            text ->
                message.equals(text)
                    || message.endsWith(": " + text)
                    || ((this == FULL_DISK || cause instanceof FileNotFoundException)
                        && message.endsWith("(" + text + ")")));
  }
}
