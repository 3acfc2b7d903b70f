package io.kelpline.notifier;

import io.kelpline.core.store.Location;
import java.util.ArrayList;
import java.util.List;

/** Where a job's {@code _SUCCESS} may be. A folder has no last slash, so the root is empty. */
public final class MarkerPaths {
  private static final String NAME = "/_SUCCESS";

  private MarkerPaths() {}

  public static boolean isMarker(String path) {
    return path.endsWith(NAME);
  }

  public static String in(String folder) {
    return folder + NAME;
  }

  public static String folderOf(String path) {
    return path.substring(0, path.lastIndexOf('/'));
  }

  /** A folder and those above it within the source, from the nearest on. */
  public static List<String> upFrom(String folder, Location source) {
    List<String> folders = new ArrayList<>(List.of(folder));
    for (String at = folder; at.length() >= source.prefix().length(); folders.add(at)) {
      at = folderOf(at);
    }
    return folders;
  }
}
