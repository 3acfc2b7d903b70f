package io.kelpline.tables.iceberg;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Comparators;
import com.google.common.collect.Streams;
import io.kelpline.tables.versioned.Orphans;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;

/**
 * Deletes Kelpline's own files that no version within the table's retention needs. Such a version
 * may have left the metadata already, while a query still reads it. Then an old manifest list tells
 * what the table had when the retention began; all other files of those versions are younger.
 */
final class Sweep {

  private final TableMetadata table;
  private final MetadataFiles files;
  private final OwnFiles own;
  private final Set<String> needed = new HashSet<>();

  Sweep(TableMetadata table, MetadataFiles files) {
    this.table = table;
    this.files = files;
    own = new OwnFiles(table);
  }

  /** A file's name, and when it was written. */
  private record Found(String name, Instant at) {}

  void run(Instant now, Instant inFlightSince) throws IOException {
    Duration retention = SnapshotExpiry.retention(table);
    Instant retainedSince = now.minus(retention);
    Instant writtenBefore = Orphans.writtenBefore(now, retention, inFlightSince);
    List<Found> metadata = list(own.metadataFolder(), retainedSince, own::isOwn);
    if (!reachesBackTo(retainedSince)) {
      Optional<Found> oldList =
          metadata.stream()
              .filter(file -> file.name.startsWith("snap-"))
              .max(Comparator.comparing(Found::at));
      if (oldList.isEmpty()) {
        return;
      }
      keepWhatIsLeftOf(oldList.get());
      writtenBefore =
          Comparators.min(writtenBefore, oldList.get().at.minus(Orphans.CLOCK_ALLOWANCE));
    }
    List<Found> data = list(own.dataFolder(), writtenBefore, name -> name.endsWith(".parquet"));
    for (Snapshot snapshot : table.snapshots()) {
      keep(snapshot);
    }
    delete(own.dataFolder(), data, writtenBefore);
    delete(own.metadataFolder(), metadata, writtenBefore);
  }

  private boolean reachesBackTo(Instant time) {
    return Position.history(table).stream()
        .anyMatch(
            snapshot ->
                snapshot.timestampMillis() <= time.toEpochMilli()
                    || snapshot.sequenceNumber() == 1);
  }

  private void keepWhatIsLeftOf(Found list) throws IOException {
    ObjectNode json =
        JsonNodeFactory.instance.objectNode().put("snapshot-id", 0).put("timestamp-ms", 0);
    try {
      keep(
          SnapshotParser.fromJson(
              json.put("manifest-list", own.metadataFolder() + list.name).toString()));
    } catch (FileNotFoundException e) {
      // Another engine has expired it, and that version cannot be read in any case.
    }
  }

  private void keep(Snapshot snapshot) throws IOException {
    needed.add(nameOf(String.valueOf(snapshot.manifestListLocation())));
    for (ManifestFile manifest : Failures.unwrapped(() -> snapshot.allManifests(files))) {
      String name = nameOf(manifest.path());
      if (!needed.contains(name) && manifest.content() == ManifestContent.DATA) {
        needed.addAll(Failures.unwrapped(() -> namesIn(manifest)));
      }
      needed.add(name);
    }
  }

  private List<String> namesIn(ManifestFile manifest) throws IOException {
    try (CloseableIterable<String> paths =
        ManifestFiles.readPaths(manifest, files, table.specsById())) {
      return Streams.stream(paths).map(Sweep::nameOf).toList();
    }
  }

  private static String nameOf(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  private List<Found> list(String folder, Instant writtenBefore, Predicate<String> isOwn)
      throws IOException {
    var path = new Path(folder);
    List<Found> found = new ArrayList<>();
    try {
      for (RemoteIterator<FileStatus> all = files.fileSystem(path).listStatusIterator(path);
          all.hasNext(); ) {
        FileStatus file = all.next();
        var seen =
            new Found(file.getPath().getName(), Instant.ofEpochMilli(file.getModificationTime()));
        if (file.isFile() && isOwn.test(seen.name) && seen.at.isBefore(writtenBefore)) {
          found.add(seen);
        }
      }
    } catch (FileNotFoundException e) {
      // Nothing has been written there yet.
    }
    return found;
  }

  private void delete(String folder, List<Found> found, Instant writtenBefore) throws IOException {
    for (Found file : found) {
      if (file.at.isBefore(writtenBefore) && !needed.contains(file.name)) {
        files.delete(new Path(folder + file.name));
      }
    }
  }
}
