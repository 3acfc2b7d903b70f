package io.kelpline.tables.iceberg;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Ints;
import io.kelpline.core.KelplineException;
import io.kelpline.core.store.Location;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The files {@code metadata/vN.metadata.json} of a table without a catalog, and their hint. */
final class VersionFiles {

  private static final Pattern VERSION = Pattern.compile("v(\\d{1,9})(\\.gz)?\\.metadata\\.json");

  private final Location location;
  private final MetadataFiles files;
  private final Path hint;
  private volatile boolean wasOpened;

  VersionFiles(Location location, MetadataFiles files) {
    this.location = location;
    this.files = files;
    hint = inMetadata("version-hint.text");
  }

  /** Before the first version, or a crash could leave what looks like a catalog's table. */
  void writeFirstHint() throws IOException {
    try {
      files.createExclusively(hint, "1".getBytes(UTF_8));
    } catch (FileAlreadyExistsException e) {
      // Another start has begun to make the table.
    }
  }

  Optional<FileStatus> newest() throws IOException {
    OptionalInt hinted = readHint();
    Optional<FileStatus> found = hinted.isPresent() ? find(hinted.getAsInt()) : Optional.empty();
    if (found.isEmpty()) {
      found = newestListed();
    }
    for (var next = found;
        next.isPresent();
        next = find(versionOf(next.get().getPath().getName()) + 1)) {
      found = next;
    }
    if (found.isPresent()) {
      wasOpened = true;
    }
    return found;
  }

  Optional<FileStatus> newestListed() throws IOException {
    List<FileStatus> versions;
    try {
      versions =
          List.of(
              fileSystem()
                  .listStatus(hint.getParent(), path -> path.getName().endsWith(".metadata.json")));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
    Optional<FileStatus> newest =
        versions.stream()
            .filter(file -> VERSION.matcher(file.getPath().getName()).matches())
            .max(Comparator.comparingInt(file -> versionOf(file.getPath().getName())));
    // Iceberg's own writer has no hint for a moment in each commit.
    if (!versions.isEmpty() && (newest.isEmpty() || (!wasOpened && readHint().isEmpty()))) {
      throw new KelplineException(
          "The Iceberg table in %s has no version number in metadata/version-hint.text, so it seems to belong to a catalog, which would not see commits to the folder. Name it as iceberg:NAMESPACE.NAME."
              .formatted(location));
    }
    return newest;
  }

  OptionalInt readHint() throws IOException {
    try (InputStream in = fileSystem().open(hint)) {
      Integer version = Ints.tryParse(new String(in.readNBytes(32), UTF_8).strip());
      return version == null ? OptionalInt.empty() : OptionalInt.of(version);
    } catch (FileNotFoundException e) {
      return OptionalInt.empty();
    }
  }

  Optional<FileStatus> find(int version) throws IOException {
    Optional<FileStatus> plain = status(file(version, /* isZipped= */ false));
    return plain.isPresent() ? plain : status(file(version, /* isZipped= */ true));
  }

  Optional<FileStatus> status(Path file) throws IOException {
    try {
      return Optional.of(fileSystem().getFileStatus(file));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  void mendHint() throws IOException {
    Optional<FileStatus> newest = newest();
    if (newest.isPresent()) {
      writeHint(versionOf(newest.get().getPath().getName()));
    }
  }

  void writeHint(int version) throws IOException {
    files.writeWhole(hint, Integer.toString(version).getBytes(UTF_8), /* overwrite= */ true);
  }

  void deleteBefore(int version) throws IOException {
    Deque<Path> oldestFirst = new ArrayDeque<>();
    for (int older = version - 1; older > 0; older--) {
      Optional<FileStatus> file = find(older);
      if (file.isEmpty()) {
        break;
      }
      oldestFirst.push(file.get().getPath());
    }
    for (Path file : oldestFirst) {
      files.delete(file);
    }
  }

  static int versionOf(String name) {
    Matcher version = VERSION.matcher(name);
    checkArgument(version.matches(), name);
    return Integer.parseInt(version.group(1));
  }

  Path file(int version, boolean isZipped) {
    return inMetadata("v" + version + (isZipped ? ".gz" : "") + ".metadata.json");
  }

  private Path inMetadata(String name) {
    return HadoopSettings.path(location.child("metadata/" + name));
  }

  private FileSystem fileSystem() throws IOException {
    return files.fileSystem(hint);
  }
}
