package io.kelpline.notifier;

import io.kelpline.core.options.Glob;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoredFile;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Which paths belong to a pipeline. Events, scans and notices all pass through it. */
public final class PathFilter {
  private static final List<String> STAGING_STARTS = List.of(".", "_", "~$");

  // What uploaders, browsers and editors add to a name until they are done, and S3 folder stubs.
  private static final List<String> STAGING_ENDINGS =
      List.of(
          ".tmp",
          ".temp",
          ".part",
          ".partial",
          ".filepart",
          "._COPYING_",
          ".crdownload",
          ".inprogress",
          ".uploading",
          ".swp",
          "~",
          "_$folder$");

  /** Why a path never loads. */
  public enum Rule {
    OUTSIDE_SOURCE,
    /** It is in a folder of Kelpline's own, such as the table's. */
    OWN_FOLDER,
    STAGING_START,
    STAGING_ENDING,
    EXCLUDE,
    PATH_GLOB_FILTER
  }

  /**
   * The first rule against a path.
   *
   * @param folder the one that breaks it; empty if the file itself does
   * @param affix the start or ending, for a staging name
   */
  public record Refusal(Rule rule, String folder, String affix) {}

  private final Location source;
  private final String globPrefix;
  private final @Nullable Glob wanted;
  private final @Nullable Glob excluded;
  private final @Nullable Instant modifiedAfter;
  private final List<String> excludedPrefixes;

  /** The excluded folders, such as the table's, are absolute paths in the source's store. */
  public PathFilter(Location source, Options options, List<String> excludedFolders) {
    this(source, source, options, excludedFolders);
  }

  /** With globs that were written for {@code globRoot}: the source, or a folder that holds it. */
  public PathFilter(
      Location source, Location globRoot, Options options, List<String> excludedFolders) {
    this.source = source;
    this.globPrefix = globRoot.relative(source.prefix());
    this.wanted = options.find(NotifierOptions.PATH_GLOB_FILTER).orElse(null);
    this.excluded = options.find(NotifierOptions.EXCLUDE).orElse(null);
    this.modifiedAfter = options.find(NotifierOptions.MODIFIED_AFTER).orElse(null);
    this.excludedPrefixes =
        excludedFolders.stream().map(path -> path.endsWith("/") ? path : path + "/").toList();
  }

  /** Whether a file at this path would be loaded, going by its name alone. */
  public boolean accepts(String path) {
    return refusal(path).isEmpty();
  }

  public Optional<Refusal> refusal(String path) {
    if (!source.contains(path)) {
      return Optional.of(new Refusal(Rule.OUTSIDE_SOURCE, "", ""));
    }
    String relative = source.relative(path);
    Refusal refusal = ofFolders(path);
    if (refusal == null) {
      refusal = ofName(relative.substring(relative.lastIndexOf('/') + 1), "");
    }
    if (refusal == null && isExcluded(relative)) {
      refusal = new Refusal(Rule.EXCLUDE, "", "");
    }
    if (refusal == null && wanted != null && !wanted.matchesEndOf(globPrefix + relative)) {
      refusal = new Refusal(Rule.PATH_GLOB_FILTER, "", "");
    }
    return Optional.ofNullable(refusal);
  }

  public boolean accepts(StoredFile file) {
    return accepts(file.path())
        && (modifiedAfter == null || file.modifiedAt().isAfter(modifiedAfter));
  }

  /** False for a folder that can hold no accepted file, and so need not be listed. */
  public boolean enters(String folder) {
    return folder.equals(source.path())
        || (source.contains(folder) && ofFolders(folder + "/") == null);
  }

  private @Nullable Refusal ofFolders(String path) {
    for (String prefix : excludedPrefixes) {
      if (path.startsWith(prefix)) {
        return new Refusal(Rule.OWN_FOLDER, prefix, "");
      }
    }
    String relative = source.relative(path);
    int start = 0;
    for (int end = relative.indexOf('/'); end >= 0; end = relative.indexOf('/', start)) {
      String name = relative.substring(start, end);
      start = end + 1;
      boolean isPartition = name.indexOf('=') > 0 && !name.startsWith(".");
      Refusal staging = isPartition ? null : ofName(name, name);
      if (staging != null) {
        return staging;
      }
      if (isExcluded(relative.substring(0, end)) || isExcluded(relative.substring(0, start))) {
        return new Refusal(Rule.EXCLUDE, name, "");
      }
    }
    return null;
  }

  private boolean isExcluded(String relative) {
    return excluded != null && excluded.matchesEndOf(globPrefix + relative);
  }

  private static @Nullable Refusal ofName(String name, String folder) {
    for (String start : STAGING_STARTS) {
      if (name.startsWith(start)) {
        return new Refusal(Rule.STAGING_START, folder, start);
      }
    }
    for (String ending : STAGING_ENDINGS) {
      if (name.regionMatches(true, name.length() - ending.length(), ending, 0, ending.length())) {
        return new Refusal(Rule.STAGING_ENDING, folder, ending);
      }
    }
    return null;
  }
}
