package io.kelpline.tables.iceberg;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Ints;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.store.Location;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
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
  private static final Pattern VERSION = Pattern.compile("v(\\d{1,9})(\\.gz)?\\.metadata\\.json");

  /** A version's file, as it was when this store last saw it. */
  private record Seen(int version, long length) {}

  private final Location location;
  private final MetadataFiles files;
  private final Path hint;
  private volatile @Nullable Seen seen;
  private volatile boolean isProbed;

  PathStore(Location location, MetadataFiles files) {
    this.location = location;
    this.files = files;
    hint = inMetadata("version-hint.text");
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
    Optional<FileStatus> newest = newest();
    if (newest.isEmpty()) {
      return Optional.empty();
    }
    String name = newest.get().getPath().getName();
    seen = new Seen(versionOf(name), newest.get().getLen());
    InputFile file = files.newInputFile(root() + "/metadata/" + name, newest.get().getLen());
    try {
      return Optional.of(Failures.unwrapped(() -> TableMetadataParser.read(file)));
    } catch (IllegalArgumentException | UnsupportedOperationException | ValidationException e) {
      throw new KelplineException(
          "Cannot open the Iceberg table %s: %s.".formatted(location, Outages.describe(e)), e);
    }
  }

  private Optional<FileStatus> newest() throws IOException {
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
    return found;
  }

  private Optional<FileStatus> newestListed() throws IOException {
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
    if (!versions.isEmpty() && (newest.isEmpty() || (seen == null && readHint().isEmpty()))) {
      throw new KelplineException(
          "The Iceberg table in %s has no version number in metadata/version-hint.text, so it seems to belong to a catalog, which would not see commits to the folder. Name it as iceberg:NAMESPACE.NAME."
              .formatted(location));
    }
    return newest;
  }

  private OptionalInt readHint() throws IOException {
    try (InputStream in = fileSystem().open(hint)) {
      Integer version = Ints.tryParse(new String(in.readNBytes(32), UTF_8).strip());
      return version == null ? OptionalInt.empty() : OptionalInt.of(version);
    } catch (FileNotFoundException e) {
      return OptionalInt.empty();
    }
  }

  private Optional<FileStatus> find(int version) throws IOException {
    Optional<FileStatus> plain = status(file(version, /* isZipped= */ false));
    return plain.isPresent() ? plain : status(file(version, /* isZipped= */ true));
  }

  private Optional<FileStatus> status(Path file) throws IOException {
    try {
      return Optional.of(fileSystem().getFileStatus(file));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  @Override
  public void create(Schema schema, PartitionSpec spec, Map<String, String> properties)
      throws IOException {
    try {
      // First, or a crash could leave what looks like a catalog's table.
      files.createExclusively(hint, "1".getBytes(UTF_8));
    } catch (FileAlreadyExistsException e) {
      LOG.debug("Another start has begun to make {}", location);
    }
    TableMetadata first =
        TableMetadata.newTableMetadata(schema, spec, SortOrder.unsorted(), root(), properties);
    files.createExclusively(file(1, /* isZipped= */ false), bytesOf(first, /* isZipped= */ false));
  }

  @Override
  public TableMetadata commit(TableMetadata base, TableMetadata next) throws IOException {
    if (!isProbed) {
      files.requireExclusive(new Path(new OwnFiles(base).note("probe")));
      isProbed = true;
    }
    var baseFile = new Path(base.metadataFileLocation());
    int version = versionOf(baseFile.getName()) + 1;
    boolean isZipped =
        next.property(TableProperties.METADATA_COMPRESSION, "").equalsIgnoreCase("gzip");
    // The next version's name is also free if the table was deleted, or replaced.
    if (!isAsSeen(baseFile)) {
      throw new IOException(baseFile + " was deleted or replaced");
    }
    if (status(file(version, !isZipped)).isPresent()) {
      throw new FileAlreadyExistsException(file(version, !isZipped).toString());
    }
    Path file = file(version, isZipped);
    byte[] bytes = bytesOf(next, isZipped);
    files.createExclusively(file, bytes);
    if (status(baseFile).isEmpty()) {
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
      MetadataStore.inBackground(() -> deleteVersionsBefore(version - kept));
    }
    return TableMetadata.buildFrom(next)
        .discardChanges()
        .withMetadataLocation(root() + "/metadata/" + file.getName())
        .build();
  }

  private boolean isAsSeen(Path file) throws IOException {
    Seen last = seen;
    return status(file)
        .filter(
            now ->
                last == null
                    || last.version != versionOf(file.getName())
                    || last.length == now.getLen())
        .isPresent();
  }

  /** This writer was frozen while others went on, and may have got a name that they had deleted. */
  private void withdraw(int version, Path file) throws IOException {
    if (newestListed()
        .filter(newest -> versionOf(newest.getPath().getName()) > version)
        .isPresent()) {
      files.delete(file);
    }
    throw new IOException("the table has gone on far beyond version " + version);
  }

  /** The commit stands without it, and {@link #hasMovedOn} makes up for a failure. */
  private void pointHintAt(int version, Path file) {
    try {
      writeHint(version);
      if (status(file).isEmpty()) {
        // After a freeze. Other engines cannot open a table whose hint names a deleted version.
        mendHint();
      }
    } catch (IOException e) {
      LOG.warn(
          "Cannot write {}: {}. Until then, some readers miss the last commit.",
          hint,
          Outages.describe(e));
    }
  }

  private void mendHint() throws IOException {
    Optional<FileStatus> newest = newest();
    if (newest.isPresent()) {
      writeHint(versionOf(newest.get().getPath().getName()));
    }
  }

  private void writeHint(int version) throws IOException {
    files.writeWhole(hint, Integer.toString(version).getBytes(UTF_8), /* overwrite= */ true);
  }

  private void deleteVersionsBefore(int version) throws IOException {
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

  @Override
  public boolean hasMovedOn(TableMetadata known) throws IOException {
    var file = new Path(known.metadataFileLocation());
    int version = versionOf(file.getName());
    if (find(version + 1).isPresent() || !isAsSeen(file)) {
      return true;
    }
    if (readHint().orElse(version) < version) {
      mendHint();
    }
    return false;
  }

  /** Iceberg names each file by its whole path, so a copy would write into the original. */
  @Override
  public void requireOwn(TableMetadata table) {
    String recorded = table.location().replaceFirst("^s3:", "s3a:");
    var folder = new Path(recorded.startsWith("/") ? "file://" + recorded : recorded);
    if (!folder.equals(HadoopSettings.path(location))) {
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

  private static int versionOf(String name) {
    Matcher version = VERSION.matcher(name);
    checkArgument(version.matches(), name);
    return Integer.parseInt(version.group(1));
  }

  private Path file(int version, boolean isZipped) {
    return inMetadata("v" + version + (isZipped ? ".gz" : "") + ".metadata.json");
  }

  private Path inMetadata(String name) {
    return HadoopSettings.path(location.child("metadata/" + name));
  }

  private String root() {
    return location.isLocal() ? "file://" + location.path() : location.toString();
  }

  private FileSystem fileSystem() throws IOException {
    return files.fileSystem(hint);
  }
}
