package io.kelpline.tables.stage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kelpline.core.KelplineException;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.VersionGoneException;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.storage.DurableLocalFileSystem;
import io.kelpline.tables.storage.HadoopSettings;
import io.kelpline.tables.storage.WholeFiles;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** A stage's files: its parts, and a log with an entry for each commit that is still needed. */
final class StageFolder {
  private static final String LOG = "log";
  private static final Pattern ENTRY = Pattern.compile("(\\d{18})\\.json\\.gz");
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Location location;
  private final Configuration hadoop;
  private final Path root;
  private final Path log;

  StageFolder(Location location, Configuration hadoop) {
    this.location = location;
    this.hadoop = hadoop;
    root = HadoopSettings.path(location);
    log = new Path(root, LOG);
  }

  Location location() {
    return location;
  }

  void makeDurable() throws IOException {
    DurableLocalFileSystem.syncLog(location.child(LOG));
  }

  NavigableSet<Long> versions() throws IOException {
    NavigableSet<Long> versions = new TreeSet<>();
    for (FileStatus file : list(log)) {
      Matcher name = ENTRY.matcher(file.getPath().getName());
      if (name.matches()) {
        versions.add(Long.parseLong(name.group(1)));
      }
    }
    return versions;
  }

  /** Empty if there is no stage. */
  Optional<StageEntry> newest() throws IOException {
    while (true) {
      NavigableSet<Long> versions = versions();
      if (versions.isEmpty()) {
        return Optional.empty();
      }
      // A running driver may have gone on, and deleted it.
      Optional<StageEntry> entry = read(versions.last());
      if (entry.isPresent()) {
        return entry;
      }
    }
  }

  Optional<StageEntry> read(long version) throws IOException {
    byte[] stored;
    try (InputStream in = fileSystem().open(entry(version))) {
      stored = in.readAllBytes();
    } catch (FileNotFoundException | VersionGoneException e) {
      return Optional.empty();
    }
    try (var in = new GZIPInputStream(new ByteArrayInputStream(stored))) {
      JsonNode json = JSON.readTree(in.readAllBytes());
      if (json.path("format").asInt() > StageEntry.FORMAT) {
        throw new KelplineException(
            "The checkpoint %s was written by a later Kelpline: upgrade this one."
                .formatted(location));
      }
      return Optional.of(JSON.treeToValue(json, StageEntry.class));
    } catch (IOException e) {
      throw new KelplineException(
          "The checkpoint's %s is damaged. Restore it, or %s"
              .formatted(entry(version), StageSink.START_OVER),
          e);
    }
  }

  /** Throws {@link java.nio.file.FileAlreadyExistsException} if its version is taken. */
  void create(StageEntry entry) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(bytes)) {
      JSON.writeValue(out, entry);
    }
    FileSystem fs = fileSystem();
    if (entry.version() == 0) {
      fs.mkdirs(log);
    }
    WholeFiles.write(fs, entry(entry.version()), bytes.toByteArray(), /* overwrite= */ false);
  }

  void deleteEntry(long version) throws IOException {
    fileSystem().delete(entry(version), false);
  }

  /** With those that no entry names. */
  List<String> partsOlderThan(Instant time) throws IOException {
    return olderThan(root, time).filter(DataFile::isOwn).toList();
  }

  void deletePart(String name) throws IOException {
    fileSystem().delete(new Path(root, name), false);
  }

  /** What a write that was cut short has left. */
  void deleteDraftsOlderThan(Instant time) throws IOException {
    for (String name : olderThan(log, time).filter(name -> name.endsWith(".tmp")).toList()) {
      fileSystem().delete(new Path(log, name), false);
    }
  }

  private Stream<String> olderThan(Path folder, Instant time) throws IOException {
    return Arrays.stream(list(folder))
        .filter(file -> Instant.ofEpochMilli(file.getModificationTime()).isBefore(time))
        .map(file -> file.getPath().getName());
  }

  private FileStatus[] list(Path folder) throws IOException {
    try {
      return fileSystem().listStatus(folder);
    } catch (FileNotFoundException e) {
      return new FileStatus[0];
    }
  }

  private Path entry(long version) {
    return new Path(log, String.format(Locale.ROOT, "%018d.json.gz", version));
  }

  private FileSystem fileSystem() throws IOException {
    return root.getFileSystem(hadoop);
  }
}
