package io.kelpline.tables.versioned;

import io.kelpline.tables.KeyRanges;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableState;
import java.io.IOException;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A version of a table whose data files are {@link ListedFile}s. */
public abstract class StoredVersion implements TableState {

  private volatile @Nullable Map<LiveFile, KeyRanges> keyRanges;

  /** Puts each data file into the map, in the order of the table's listing. */
  protected abstract void readKeyRanges(Map<LiveFile, KeyRanges> ranges) throws IOException;

  @Override
  public final Map<LiveFile, KeyRanges> keyRanges() throws IOException {
    Map<LiveFile, KeyRanges> known = keyRanges;
    if (known == null) {
      Map<LiveFile, KeyRanges> read = new LinkedHashMap<>();
      readKeyRanges(read);
      known = Collections.unmodifiableMap(read);
      keyRanges = known;
    }
    return known;
  }

  public final boolean hasAll(List<LiveFile> files) throws IOException {
    return hasAll(files, Long.MAX_VALUE);
  }

  /** It looks for no file that was seen in version {@code sureFrom} or later. */
  final boolean hasAll(List<LiveFile> files, long sureFrom) throws IOException {
    Map<LiveFile, KeyRanges> known = keyRanges;
    if (known != null) {
      return known.keySet().containsAll(files);
    }
    Set<LiveFile> doubtful = new HashSet<>(files);
    doubtful.removeIf(file -> ((ListedFile) file).version() >= sureFrom);
    if (!doubtful.isEmpty()) {
      forEachFile(doubtful::remove);
    }
    return doubtful.isEmpty();
  }

  /**
   * For the version that a change has made of {@code before}.
   *
   * @param added the change's new data files in their order, as this version has them
   */
  public final void inheritKeyRanges(
      StoredVersion before, TableChange change, List<? extends LiveFile> added) throws IOException {
    Map<LiveFile, KeyRanges> known = before.keyRanges;
    if (known != null && layout().equals(before.layout())) {
      Map<LiveFile, KeyRanges> next = new LinkedHashMap<>(known);
      change.removes().forEach(next::remove);
      for (int i = 0; i < added.size(); i++) {
        next.put(added.get(i), KeyRanges.of(change.adds().get(i), layout()));
      }
      keyRanges = Collections.unmodifiableMap(next);
    }
  }

  /** For a version with the same rows. */
  public final void inheritKeyRanges(StoredVersion same) {
    keyRanges = same.keyRanges;
  }

  @Override
  public long countFiles() throws IOException {
    var count = new AtomicLong();
    forEachFile(file -> count.incrementAndGet());
    return count.get();
  }
}
