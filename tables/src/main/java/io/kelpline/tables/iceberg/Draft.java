package io.kelpline.tables.iceberg;

import com.google.common.util.concurrent.MoreExecutors;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/** A table in memory. Iceberg's operations commit to it, and a store then gets them all as one. */
final class Draft implements TableOperations {

  /** Iceberg's own pool is shared by all tables, and is polled every 10 ms. */
  static final ExecutorService THIS_THREAD = MoreExecutors.newDirectExecutorService();

  private final FileIO io;
  private final OwnFiles own;
  private TableMetadata current;

  Draft(TableMetadata base, FileIO io) {
    this.io = io;
    own = new OwnFiles(base);
    current = base;
  }

  Table table() {
    return new BaseTable(this, "kelpline", report -> {});
  }

  /** Goes on from another version. An operation that was applied keeps what work it can. */
  void moveTo(TableMetadata other) {
    current = other;
  }

  void change(Consumer<TableMetadata.Builder> changes) {
    TableMetadata.Builder next = TableMetadata.buildFrom(current);
    changes.accept(next);
    current = next.build();
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    return current;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    current = next;
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String name) {
    return own.manifest(name);
  }

  @Override
  public LocationProvider locationProvider() {
    throw new UnsupportedOperationException("Kelpline names its data files itself");
  }
}
