package io.kelpline.filer;

import io.kelpline.core.store.StoredFile;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The versions of one object in a versioned bucket: {@code KEY.versions/v_ID}, and the entry at the
 * key itself, which was written while versioning was off.
 */
final class Versions {
  static final String ID = "Seaweed-X-Amz-Version-Id";
  private static final String NO_ID = "null";
  private static final int PAGE_SIZE = 128;

  // An id begins with the nanosecond at which the upload began. For objects that a recent SeaweedFS
  // created it counts down, so that the newest is listed first.
  private static final Pattern ID_TIME = Pattern.compile("^[0-7]\\p{XDigit}{15}");
  private static final Pattern NEWEST_FIRST = Pattern.compile("^v_[4-7]");

  private final Filer filer;
  private final Namespace namespace;
  private final String key;

  Versions(Filer filer, Namespace namespace, String key) {
    this.filer = filer;
    this.namespace = namespace;
    this.key = key;
  }

  static boolean isDeleteMarker(FilerEntry entry) {
    return entry.label("Seaweed-X-Amz-Delete-Marker").equals("true");
  }

  Optional<FilerEntry> withId(String id) throws IOException {
    Optional<FilerEntry> plain = id.equals(NO_ID) ? plain() : Optional.empty();
    return plain.isPresent()
        ? plain
        : filer.lookup(key + Namespace.VERSIONS + "/v_" + id).filter(namespace::isVersion);
  }

  private Optional<FilerEntry> plain() throws IOException {
    return filer.lookup(key).filter(namespace::isPlainFile);
  }

  /** See {@link io.kelpline.core.store.FileStore#versions}. */
  List<StoredFile> since(Instant time) throws IOException {
    List<FilerEntry> entries = listBackTo(time);
    plain().ifPresent(entries::add);
    // The modification time is that of the upload's end, but has whole seconds.
    entries.sort(Comparator.comparing(FilerEntry::modifiedAt).thenComparing(this::begunAt));
    List<StoredFile> versions = new ArrayList<>();
    for (FilerEntry entry : entries) {
      if (isDeleteMarker(entry)) {
        versions.clear();
      } else {
        StoredFile file = entry.asFile(key);
        versions.add(entry.path().equals(key) ? file.withVersionId(NO_ID) : file);
      }
    }
    versions.removeIf(file -> file.modifiedAt().isBefore(time));
    return versions;
  }

  private List<FilerEntry> listBackTo(Instant time) throws IOException {
    List<FilerEntry> entries = new ArrayList<>();
    String after = "";
    while (true) {
      Filer.Page page = filer.page(key + Namespace.VERSIONS, after, PAGE_SIZE);
      page.entries().stream().filter(namespace::isVersion).forEach(entries::add);
      if (page.isLast()) {
        return entries;
      }
      FilerEntry last = page.entries().get(page.entries().size() - 1);
      after = FilerPaths.name(last.path());
      if (NEWEST_FIRST.matcher(after).find() && last.modifiedAt().isBefore(time)) {
        return entries;
      }
    }
  }

  private Instant begunAt(FilerEntry entry) {
    Matcher id = ID_TIME.matcher(entry.label(ID));
    if (!id.find()) {
      return entry.asFile(key).changedAt();
    }
    long count = Long.parseLong(id.group(), 16);
    return Instant.ofEpochSecond(0, Math.min(count, Long.MAX_VALUE - count));
  }
}
