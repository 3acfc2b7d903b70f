package io.kelpline.filer;

import io.kelpline.core.store.Entry;
import io.kelpline.core.store.StoredFile;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * The tree as its users see it: without SeaweedFS's own files, and with the latest version of an
 * object in a versioned bucket under the object's key.
 *
 * <p>Such an object is a folder {@code KEY.versions}, with a label that names the latest version.
 */
final class Namespace {
  static final String VERSIONS = ".versions";

  private static final String LATEST = "Seaweed-X-Amz-Latest-Version-File-Name";

  // The change log, unfinished uploads, and settings that hold credentials.
  private static final List<String> OWN_FOLDERS =
      List.of(
          "/topics/.system",
          "/.uploads.tus",
          "/etc/seaweedfs",
          "/etc/iam",
          "/etc/remote",
          "/etc/s3");

  private final String buckets;

  Namespace(String bucketsFolder) {
    this.buckets = FilerPaths.child(bucketsFolder, "");
  }

  /** The folder of the bucket that a path is at or in; empty outside buckets. */
  String bucketOf(String path) {
    if (!path.startsWith(buckets)) {
      return "";
    }
    int end = path.indexOf('/', buckets.length());
    return end < 0 ? path : path.substring(0, end);
  }

  private boolean isInBucket(String path) {
    return path.startsWith(buckets) && path.indexOf('/', buckets.length()) >= 0;
  }

  boolean isHidden(String path) {
    for (String own : OWN_FOLDERS) {
      if (FilerPaths.isAtOrBelow(path, own)) {
        return true;
      }
    }
    return isInBucket(path) && FilerPaths.isAtOrBelow(path, bucketOf(path) + "/.uploads");
  }

  /** Whether the entry is a file that users see under its own path. */
  boolean isPlainFile(FilerEntry entry) {
    return entry.isFile() && !isHidden(entry.path()) && !isVersion(entry);
  }

  boolean isVersion(FilerEntry entry) {
    return isVersionsFolder(FilerPaths.folder(entry.path()))
        && !entry.label(Versions.ID).isEmpty()
        && FilerPaths.name(entry.path()).startsWith("v_");
  }

  private boolean isVersionsFolder(String path) {
    return path.endsWith(VERSIONS) && isInBucket(path) && !path.endsWith("/" + VERSIONS);
  }

  /** The name of the version that the entry points to; empty if it is no such folder. */
  String latestIn(FilerEntry entry) {
    return entry.isFolder() && isVersionsFolder(entry.path()) ? entry.label(LATEST) : "";
  }

  static String keyOf(FilerEntry versions) {
    return versions.path().substring(0, versions.path().length() - VERSIONS.length());
  }

  /** The entry that holds the content of the file at a path. */
  Optional<FilerEntry> resolve(Filer filer, String path) throws IOException {
    if (isHidden(path)) {
      return Optional.empty();
    }
    Optional<FilerEntry> versions =
        isInBucket(path) ? filer.lookup(path + VERSIONS) : Optional.empty();
    return resolve(filer, path, versions.map(this::latestIn).orElse(""));
  }

  /** An entry at the key itself dates from before versioning, or was written round S3. */
  Optional<FilerEntry> resolve(Filer filer, String key, String latest) throws IOException {
    Optional<FilerEntry> plain = filer.lookup(key).filter(this::isPlainFile);
    Optional<FilerEntry> version =
        latest.isEmpty() ? Optional.empty() : filer.lookup(key + VERSIONS + "/" + latest);
    if (version.isEmpty() || (plain.isPresent() && isNewer(plain.get(), version.get()))) {
      return plain;
    }
    return version.filter(entry -> !Versions.isDeleteMarker(entry));
  }

  // Not by chunk times, which an S3 copy takes from its source.
  private static boolean isNewer(FilerEntry one, FilerEntry other) {
    return one.modifiedAt().isAfter(other.modifiedAt());
  }

  /** Whether versioning is on, or once was, in the bucket of a folder. */
  boolean hasVersions(Filer filer, String folder) throws IOException {
    String bucket = bucketOf(folder);
    return !bucket.isEmpty()
        && filer
            .lookup(bucket)
            .filter(b -> !b.label("Seaweed-X-Amz-Versioning").isEmpty())
            .isPresent();
  }

  /** What a listing shows for an entry. An object with versions is shown once, for their folder. */
  Optional<? extends Entry> shown(Filer filer, FilerEntry entry, boolean hasVersions)
      throws IOException {
    String path = entry.path();
    if (isHidden(path)) {
      return Optional.empty();
    }
    String latest = latestIn(entry);
    if (!latest.isEmpty()) {
      return fileAt(filer, keyOf(entry), latest);
    }
    if (entry.isFolder()) {
      return Optional.of(new Entry.Folder(path));
    }
    boolean covered =
        hasVersions && !filer.lookup(path + VERSIONS).map(this::latestIn).orElse("").isEmpty();
    return isPlainFile(entry) && !covered ? Optional.of(entry.asFile(path)) : Optional.empty();
  }

  Optional<StoredFile> fileAt(Filer filer, String key, String latest) throws IOException {
    return resolve(filer, key, latest).map(entry -> entry.asFile(key));
  }
}
