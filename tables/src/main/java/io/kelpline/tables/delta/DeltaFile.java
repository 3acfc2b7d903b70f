package io.kelpline.tables.delta;

import io.delta.kernel.internal.actions.AddFile;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.StructType;
import io.kelpline.tables.DataFile;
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
public final class LiveFile {
  private final AddFile action;
  private final DataFile file;

  LiveFile(AddFile scanned) {
    Map<String, @Nullable String> values = VectorUtils.toJavaMap(scanned.getPartitionValues());
    // Delta's protocol wants the count of rows beside a deletion vector.
    action = scanned.getDeletionVector().isPresent() ? scanned : withoutStats(scanned, values);
    Map<String, String> partition = new LinkedHashMap<>();
    values.forEach((name, value) -> partition.put(name, Objects.requireNonNullElse(value, "")));
    file = new DataFile(URI.create(action.getPath()).getPath(), partition, action.getSize(), "");
  }

  /** A copy, since a row of Kernel's holds its whole batch. */
  private static AddFile withoutStats(AddFile scanned, Map<String, @Nullable String> partition) {
    return new AddFile(
        AddFile.createAddFileRow(
            new StructType(),
            scanned.getPath(),
            VectorUtils.stringStringMapValue(partition),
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

  public DataFile file() {
    return file;
  }

  AddFile action() {
    return action;
  }

  /** Delta tells files apart by their path and the rows that are marked as deleted in them. */
  String identity() {
    return action.getPath() + action.getDeletionVector().map(v -> "#" + v.getUniqueId()).orElse("");
  }
}
