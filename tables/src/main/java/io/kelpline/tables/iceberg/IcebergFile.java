package io.kelpline.tables.iceberg;

import io.kelpline.tables.DataFile;
import io.kelpline.tables.versioned.ListedFile;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/**
 * A data file as a version of the table has it, without its statistics.
 *
 * @param deletes other writers' files that may mark rows of it as deleted
 */
record IcebergFile(
    org.apache.iceberg.DataFile stored, List<DeleteFile> deletes, DataFile file, long version)
    implements ListedFile {

  static IcebergFile of(
      org.apache.iceberg.DataFile stored,
      PartitionSpec spec,
      List<DeleteFile> deletes,
      long version) {
    var file =
        new DataFile(
            RecordedPaths.withScheme(stored.location()),
            IcebergPartitions.spelled(spec, stored.partition()),
            stored.fileSizeInBytes(),
            "");
    return new IcebergFile(stored.copyWithoutStats(), deletes, file, version);
  }

  @Override
  public long age() {
    return Objects.requireNonNullElse(stored.dataSequenceNumber(), version);
  }

  @Override
  public boolean hasDeletedRows() {
    return !deletes.isEmpty();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof IcebergFile live
        && file.path().equals(live.file.path())
        && deletesByName().equals(live.deletesByName());
  }

  private Set<String> deletesByName() {
    return deletes.stream()
        .map(delete -> delete.location() + "#" + delete.contentOffset())
        .collect(Collectors.toSet());
  }

  @Override
  public int hashCode() {
    return file.path().hashCode();
  }
}
