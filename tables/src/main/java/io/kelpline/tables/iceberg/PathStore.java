package io.kelpline.tables.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.store.Location;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.InputFile;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A table without a catalog. Version N is {@code metadata/vN.metadata.json}, which is created
 * exclusively. Old versions are deleted oldest first, so while one exists, the name after it is
 * free only if nobody has had it.
 */
final class PathStore implements MetadataStore {

  private static final Logger LOG = LoggerFactory.getLogger(PathStore.class);

  /** A version's file, as it was when this store last saw it. */
  private record Seen(int version, long length) {}

  private final Location location;
  private final MetadataFiles files;
  private final VersionFiles versions;
  private volatile @Nullable Seen seen;

  PathStore(Location location, MetadataFiles files) {
    this.location = location;
    this.files = files;
    versions = new VersionFiles(location, files);
  }

  @Override
  public Location location() {
    return location;
  }

  @Override
  public MetadataFiles files() {
    return files;
  }

  @Override
  public Optional<TableMetadata> load() throws IOException {
    Optional<FileStatus> newest = versions.newest();
    if (newest.isEmpty()) {
      return Optional.empty();
    }
    String name = newest.get().getPath().getName();
    seen = new Seen(VersionFiles.versionOf(name), newest.get().getLen());
    InputFile file = files.newInputFile(root() + "/metadata/" + name, newest.get().getLen());
    try {
      return Optional.of(Failures.unwrapped(() -> TableMetadataParser.read(file)));
    } catch (IllegalArgumentException | UnsupportedOperationException | ValidationException e) {
      throw new KelplineException(
          "Cannot open the Iceberg table %s: %s.".formatted(location, Outages.describe(e)), e);
    }
  }

  @Override
  public void create(Schema schema, PartitionSpec spec, Map<String, String> properties)
      throws IOException {
    versions.writeFirstHint();
    TableMetadata first =
        TableMetadata.newTableMetadata(schema, spec, SortOrder.unsorted(), root(), properties);
    files.createExclusively(
        versions.file(1, /* isZipped= */ false), bytesOf(first, /* isZipped= */ false));
  }

  @Override
  public TableMetadata commit(TableMetadata base, TableMetadata next) throws IOException {
    files.requireExclusive(base);
    var baseFile = new Path(base.metadataFileLocation());
    int version = VersionFiles.versionOf(baseFile.getName()) + 1;
    boolean isZipped =
        next.property(TableProperties.METADATA_COMPRESSION, "").equalsIgnoreCase("gzip");
    // The next version's name is also free if the table was deleted, or replaced.
    if (!isAsSeen(baseFile)) {
      throw new IOException(baseFile + " was deleted or replaced");
    }
    if (versions.status(versions.file(version, !isZipped)).isPresent()) {
      throw new FileAlreadyExistsException(versions.file(version, !isZipped).toString());
    }
    Path file = versions.file(version, isZipped);
    byte[] bytes = bytesOf(next, isZipped);
    files.createExclusively(file, bytes);
    if (versions.status(baseFile).isEmpty()) {
      withdraw(version, file);
    }
    seen = new Seen(version, bytes.length);
    pointHintAt(version, file);
    if (MetadataStore.deletesOldVersions(next)) {
      int kept =
          Math.max(
              1,
              next.propertyAsInt(
                  TableProperties.METADATA_PREVIOUS_VERSIONS_MAX,
                  TableProperties.METADATA_PREVIOUS_VERSIONS_MAX_DEFAULT));
      MetadataStore.inBackground(() -> versions.deleteBefore(version - kept));
    }
    return TableMetadata.buildFrom(next)
        .discardChanges()
        .withMetadataLocation(root() + "/metadata/" + file.getName())
        .build();
  }

  private boolean isAsSeen(Path file) throws IOException {
    Seen last = seen;
    return versions
        .status(file)
        .filter(
            now ->
                last == null
                    || last.version != VersionFiles.versionOf(file.getName())
                    || last.length == now.getLen())
        .isPresent();
  }

  /** This writer was frozen while others went on, and may have got a name that they had deleted. */
  private void withdraw(int version, Path file) throws IOException {
    if (versions
        .newestListed()
        .filter(newest -> VersionFiles.versionOf(newest.getPath().getName()) > version)
        .isPresent()) {
      files.delete(file);
    }
    throw new IOException("the table has gone on far beyond version " + version);
  }

  /** The commit stands without it, and {@link #hasMovedOn} makes up for a failure. */
  private void pointHintAt(int version, Path file) {
    try {
      versions.writeHint(version);
      if (versions.status(file).isEmpty()) {
        // After a freeze. Other engines cannot open a table whose hint names a deleted version.
        versions.mendHint();
      }
    } catch (IOException e) {
      LOG.warn(
          "Cannot write the version hint of {}: {}. Until then, some readers miss the last commit.",
          location,
          Outages.describe(e));
    }
  }

  @Override
  public boolean hasMovedOn(TableMetadata known) throws IOException {
    var file = new Path(known.metadataFileLocation());
    int version = VersionFiles.versionOf(file.getName());
    if (versions.find(version + 1).isPresent() || !isAsSeen(file)) {
      return true;
    }
    if (versions.readHint().orElse(version) < version) {
      versions.mendHint();
    }
    return false;
  }

  /** Iceberg names each file by its whole path, so a copy would write into the original. */
  @Override
  public void requireOwn(TableMetadata table) {
    if (!RecordedPaths.comparable(table.location()).equals(HadoopSettings.path(location))) {
      throw new KelplineException(
          "The Iceberg table at %s says that it is at %s, and has its files there. Name it by that path or, to move it, use Iceberg's rewrite_table_path."
              .formatted(location, table.location()));
    }
  }

  private static byte[] bytesOf(TableMetadata table, boolean isZipped) throws IOException {
    byte[] json = TableMetadataParser.toJson(table).getBytes(UTF_8);
    if (!isZipped) {
      return json;
    }
    var bytes = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(bytes)) {
      out.write(json);
    }
    return bytes.toByteArray();
  }

  private String root() {
    return location.isLocal() ? "file://" + location.path() : location.toString();
  }
}
