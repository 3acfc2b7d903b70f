package io.kelpline.engine.identity;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.VersionGoneException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which of a path's announced versions counts. Notices come late, twice and out of order, and
 * versions have no order, so only the store can say.
 *
 * @param wanted the notice of the current version, if there is one to load
 * @param stale versions that were never read, and never can be
 */
public record VersionChoice(
    Notice.@Nullable File wanted, List<Notice.File> stale, VersionGoneException.Fate fate) {

  /** Whether there is a choice to make. A new path's only notice is taken at its word. */
  public static boolean isNeeded(@Nullable FileRecord latest, List<Notice.File> notices) {
    return latest != null || notices.size() > 1;
  }

  public static VersionChoice only(Notice.File notice) {
    return new VersionChoice(notice, List.of(), VersionGoneException.Fate.OVERWRITTEN);
  }

  /**
   * Chooses.
   *
   * @param current what the store has at the path
   * @param seen the versions in the path's recent history
   */
  public static VersionChoice among(
      List<Notice.File> notices, @Nullable StoredFile current, Set<String> seen) {
    Notice.File wanted = null;
    List<Notice.File> stale = new ArrayList<>();
    for (Notice.File notice : notices) {
      StoredFile file = notice.file();
      if (current != null && current.version().equals(file.version())) {
        wanted = notice;
      } else if (current != null
          && notice.growing()
          && current.completeness() != StoredFile.Completeness.PARTIAL
          && current.mayHaveHad(file.origin(), file.changedAt())
          && !seen.contains(file.version())) {
        // It never rests, so no notice can be current. Take it as it is now.
        wanted = notice.about(current);
      } else if (file.size() > 0 && !seen.contains(file.version())) {
        stale.add(notice);
      }
    }
    return new VersionChoice(
        wanted,
        stale,
        current == null
            ? VersionGoneException.Fate.DELETED
            : VersionGoneException.Fate.OVERWRITTEN);
  }

  /** With the current version {@link StoredFile#revised}, if it is wanted. */
  public VersionChoice revised(StoredFile current) {
    return wanted == null ? this : new VersionChoice(wanted.about(current.revised()), stale, fate);
  }

  /**
   * Of two notices of one version. A file that a scan saw too is not one that only the scan found.
   */
  public static Notice.File better(Notice.File first, Notice.File again) {
    boolean isLater =
        again.foundBy() == Notice.FoundBy.EVENT
            && again.file().hasChangedSince(first.file().changedAt());
    return first.foundBy() == Notice.FoundBy.SCAN || first.growing() || isLater ? again : first;
  }
}
