package io.kelpline.tables.iceberg;

import static java.util.Objects.requireNonNull;

import io.kelpline.core.Outages;
import io.kelpline.core.RefusedException;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.tables.TableOptions;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/** A table in a REST catalog. */
final class CatalogStore implements MetadataStore {

  private record Commit(TableMetadata base, TableMetadata next) {}

  private final Location location;
  private final TableIdentifier name;
  private final RestCatalog catalog;
  private final MetadataFiles files;
  private final @Nullable CommitNotes notes;
  private volatile @Nullable TableOperations remote;
  private volatile @Nullable Commit unanswered;
  private volatile boolean hasReachedFiles;

  CatalogStore(Location location, Options options, MetadataFiles files) {
    this.location = location;
    this.files = files;
    name = TableIdentifier.of(location.names().toArray(String[]::new));
    catalog = new RestCatalog(options);
    notes = options.get(TableOptions.ATOMIC_CATALOG) ? null : new CommitNotes(files);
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
    Optional<TableOperations> found = name.hasNamespace() ? catalog.open(name) : Optional.empty();
    if (found.isEmpty()) {
      catalog.requireWarehouse(name.hasNamespace() ? name.namespace() : Namespace.of(name.name()));
      return Optional.empty();
    }
    TableMetadata table = found.get().current();
    remote = found.get();
    if (!hasReachedFiles) {
      requireFilesInReach(table);
      hasReachedFiles = true;
    }
    return Optional.of(table);
  }

  /** The catalog and the store have an address and credentials each. */
  private void requireFilesInReach(TableMetadata table) throws IOException {
    var probe = new Path(new OwnFiles(table).note("probe"));
    String wayOut =
        "Check catalog.s3.endpoint, catalog.s3.access-key-id and catalog.s3.secret-access-key";
    try {
      var unused = files.fileSystem(probe).exists(probe);
    } catch (AccessDeniedException e) {
      throw new RefusedException(
          "the store refuses access to %s. %s".formatted(table.location(), wayOut), e);
    } catch (IOException e) {
      throw new IOException(
          "%s is out of reach (%s). %s".formatted(table.location(), Outages.describe(e), wayOut),
          e);
    }
  }

  @Override
  public Optional<TableMetadata> loadSettled() throws IOException {
    Optional<TableMetadata> table = load();
    while (table.isPresent() && sendWhatIsOpen(table.get())) {
      TableMetadata before = table.get();
      table = load();
      if (table.isPresent() && MetadataStore.isSameVersion(before, table.get())) {
        break;
      }
    }
    return table;
  }

  /** False if no commit on this version is open. */
  private boolean sendWhatIsOpen(TableMetadata table) throws IOException {
    Commit open = unanswered;
    // One that is still on its way can land for as long as the current snapshot stays.
    if (open == null
        || MetadataStore.currentSnapshotId(open.base) != MetadataStore.currentSnapshotId(table)) {
      unanswered = null;
      open =
          notes == null
              ? null
              : notes.notedOn(table).map(next -> new Commit(table, next)).orElse(null);
    }
    if (open == null) {
      return false;
    }
    try {
      var unused = send(open);
    } catch (RestCatalog.OvertakenException e) {
      // That settles it too.
    } catch (RestCatalog.RejectedException e) {
      withdraw(open);
    }
    return true;
  }

  @Override
  public void create(Schema schema, PartitionSpec spec, Map<String, String> properties)
      throws IOException {
    catalog.create(name, schema, spec, properties);
  }

  @Override
  public TableMetadata commit(TableMetadata base, TableMetadata next) throws IOException {
    var commit = new Commit(base, next);
    if (notes != null && !notes.tryWrite(base, next.changes())) {
      var unused = loadSettled();
      throw new RestCatalog.OvertakenException("another commit was begun first");
    }
    TableMetadata after;
    try {
      after = send(commit);
    } catch (RefusedException e) {
      // Or a writer with more rights would make it.
      withdraw(commit);
      throw e;
    }
    if (MetadataStore.deletesOldVersions(after)) {
      deleteVersionsDroppedBetween(base, after);
    }
    return after;
  }

  private TableMetadata send(Commit commit) throws IOException {
    TableOperations table = requireNonNull(remote);
    unanswered = commit;
    try {
      TableMetadata after =
          catalog.call(
              client -> {
                table.commit(commit.base, commit.next);
                return table.current();
              });
      unanswered = null;
      if (MetadataStore.currentSnapshotId(after) != MetadataStore.currentSnapshotId(commit.next)) {
        throw new RestCatalog.OvertakenException("another commit came with this one");
      }
      return after;
    } catch (RestCatalog.OvertakenException e) {
      unanswered = null;
      throw e;
    }
  }

  private void withdraw(Commit refused) throws IOException {
    unanswered = null;
    if (notes != null) {
      notes.withdraw(refused.base);
    }
  }

  /** SeaweedFS's catalog leaves them, and each is as large as the newest. */
  private void deleteVersionsDroppedBetween(TableMetadata base, TableMetadata after) {
    Set<String> dropped = new HashSet<>();
    base.previousFiles().forEach(entry -> dropped.add(entry.file()));
    after.previousFiles().forEach(entry -> dropped.remove(entry.file()));
    dropped.remove(after.metadataFileLocation());
    dropped.forEach(file -> MetadataStore.inBackground(() -> files.deleteFile(file)));
  }

  @Override
  public boolean hasMovedOn(TableMetadata known) throws IOException {
    return load().filter(found -> MetadataStore.isSameVersion(found, known)).isEmpty();
  }
}
