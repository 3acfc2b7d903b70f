package io.kelpline.tables.delta;

import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.StructType;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.versioned.ListedFile;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A data file as a version of the table has it, without its statistics: they are most of its size,
 * on the driver's heap and in the entry that removes it.
 */
final class DeltaFile implements ListedFile {
  private final AddFile action;
  private final DataFile file;
  private final long version;

  DeltaFile(AddFile scanned, long version) {
    this.version = version;
    // Delta's protocol wants the count of rows beside a deletion vector.
    action = scanned.getDeletionVector().isPresent() ? scanned : withoutStats(scanned);
    file = describe(scanned);
  }

  private static DataFile describe(AddFile add) {
    Map<String, @Nullable String> values = VectorUtils.toJavaMap(add.getPartitionValues());
    Map<String, String> partition = new LinkedHashMap<>();
    values.forEach((name, value) -> partition.put(name, Objects.requireNonNullElse(value, "")));
    return new DataFile(URI.create(add.getPath()).getPath(), partition, add.getSize(), "");
  }

  /** A copy, since a row of Kernel's holds its whole batch. */
  private static AddFile withoutStats(AddFile scanned) {
    return new AddFile(
        AddFile.createAddFileRow(
            new StructType(),
            scanned.getPath(),
            VectorUtils.stringStringMapValue(VectorUtils.toJavaMap(scanned.getPartitionValues())),
            scanned.getSize(),
            scanned.getModificationTime(),
            scanned.getDataChange(),
            /* deletionVector= */ Optional.empty(),
            scanned
                .getTags()
                .map(tags -> VectorUtils.stringStringMapValue(VectorUtils.toJavaMap(tags))),
            scanned.getBaseRowId(),
            scanned.getDefaultRowCommitVersion(),
            /* stats= */ Optional.empty()));
  }

  @Override
  public DataFile file() {
    return file;
  }

  @Override
  public long version() {
    return version;
  }

  @Override
  public long age() {
    return action.getModificationTime();
  }

  @Override
  public boolean hasDeletedRows() {
    return action.getDeletionVector().isPresent();
  }

  AddFile action() {
    return action;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DeltaFile live && identity(action).equals(identity(live.action));
  }

  @Override
  public int hashCode() {
    return file.path().hashCode();
  }

  /** Delta tells files apart by their path and the rows that are marked as deleted in them. */
  private static String identity(AddFile action) {
    return action.getPath() + action.getDeletionVector().map(v -> "#" + v.getUniqueId()).orElse("");
  }
}
