package io.kelpline.tables;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** How a layout divides its rows among data files. For one thread. */
public interface Partitions {

  /** For a layout whose data files all lie in the folder that its writer is given. */
  Partitions NONE =
      new Partitions() {
        @Override
        public List<StructField> fields() {
          return List.of();
        }

        @Override
        public @Nullable Object[] valuesOf(@Nullable Object[] row) {
          return new Object[0];
        }

        @Override
        public Map<String, String> spelled(@Nullable Object[] values) {
          return Map.of();
        }

        @Override
        public String folderOf(Map<String, String> partition) {
          return "";
        }

        @Override
        public boolean isNull(Map<String, String> partition, String column) {
          return true;
        }
      };

  /** For each of a partition's values, its type and the name of the column that it comes from. */
  List<StructField> fields();

  /** The Catalyst values that decide the partition of a row in the table's schema. */
  @Nullable Object[] valuesOf(@Nullable Object[] row);

  /** Those values as a {@link DataFile} has them. */
  Map<String, String> spelled(@Nullable Object[] values);

  /** What the path of a new data file starts with. */
  String folderOf(Map<String, String> partition);

  /** Whether a partition's rows have no value for a column that the table is partitioned by. */
  boolean isNull(Map<String, String> partition, String column);
}
