package io.kelpline.tables.parquet;

import com.google.common.base.Joiner;
import io.kelpline.tables.Partitions;
import io.kelpline.tables.RowRefusedException;
import io.kelpline.tables.RowSize;
import io.kelpline.tables.TableLayout;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Refuses rows that a table cannot take. For one thread, which checks one file after another: a row
 * number that does not rise starts the next file.
 */
public final class RowRules {
  // Each data file has its partition's values in the log, which every reader holds in memory.
  private static final int LONGEST_VALUE_BYTES = 4096;
  private static final int MOST_PARTITIONS = 20_000;
  private static final long MOST_PARTITION_BYTES = 16L << 20;

  // The log spells a year with four digits, and some readers fail on the whole table otherwise.
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  private final StructField[] fields;
  private final String partitionBy;
  private final Partitions layoutsPartitions;
  private final int[] required;
  private final List<StructField> partitionFields;
  private final Map<List<@Nullable Object>, Map<String, String>> partitions = new HashMap<>();
  private @Nullable Object[] lastPartition = {};
  private Map<String, String> lastSpelled = Map.of();
  private long partitionBytes;
  private long lastRowNumber;

  public RowRules(TableLayout layout) {
    StructType schema = layout.schema();
    fields = schema.fields();
    layoutsPartitions = layout.partitions();
    partitionBy = Joiner.on(", ").join(layout.partitionTerms());
    required = IntStream.range(0, schema.size()).filter(i -> !schema.apply(i).nullable()).toArray();
    partitionFields = layoutsPartitions.fields();
  }

  /** Takes Catalyst values by position in the table's schema, and the row's number in its file. */
  public void check(@Nullable Object[] row, long rowNumber) throws RowRefusedException {
    for (int column : required) {
      if (row[column] == null) {
        throw missing(fields[column], rowNumber);
      }
    }
    if (!partitionFields.isEmpty()) {
      checkPartition(row, rowNumber);
    }
  }

  /** That of the row which was checked last. */
  public Map<String, String> partition() {
    return lastSpelled;
  }

  /** How many partitions the present file has had rows for. */
  public int partitions() {
    return partitions.size();
  }

  private void checkPartition(@Nullable Object[] row, long rowNumber) throws RowRefusedException {
    if (rowNumber <= lastRowNumber) {
      partitions.clear();
      partitionBytes = 0;
      lastPartition = new Object[0];
    }
    lastRowNumber = rowNumber;
    @Nullable Object[] partition = layoutsPartitions.valuesOf(row);
    if (!Arrays.equals(partition, lastPartition)) {
      Map<String, String> known = partitions.get(Arrays.asList(partition));
      lastSpelled = known != null ? known : admit(partition, rowNumber);
      lastPartition = partition;
    }
  }

  private Map<String, String> admit(@Nullable Object[] partition, long rowNumber)
      throws RowRefusedException {
    for (int i = 0; i < partition.length; i++) {
      checkValue(partition[i], partitionFields.get(i), rowNumber);
    }
    partitionBytes += RowSize.of(partition);
    if (partitions.size() == MOST_PARTITIONS || partitionBytes > MOST_PARTITION_BYTES) {
      throw new RowRefusedException(
          "by row %d it has more than %d different values of %s, and each would be a partition with a data file of its own. Split the file, or load into a table that is partitioned by a column with fewer values."
              .formatted(rowNumber, partitions.size(), partitionBy));
    }
    Map<String, String> spelled = layoutsPartitions.spelled(partition);
    partitions.put(Arrays.asList(partition), spelled);
    return spelled;
  }

  private void checkValue(@Nullable Object value, StructField column, long rowNumber)
      throws RowRefusedException {
    DataType type = column.dataType();
    if (value instanceof UTF8String text) {
      if (text.numBytes() == 0 && !column.nullable()) {
        // It would be stored as null.
        throw missing(column, rowNumber);
      }
      if (text.numBytes() > LONGEST_VALUE_BYTES) {
        throw unstorable(column, rowNumber, "is longer than " + LONGEST_VALUE_BYTES + " bytes");
      }
      if (!text.isValid()) {
        throw unstorable(column, rowNumber, "is not valid UTF-8");
      }
    } else if (type instanceof DateType && value instanceof Integer day) {
      checkDay(day, column, rowNumber);
    } else if (type instanceof TimestampNTZType && value instanceof Long micros) {
      checkDay(Math.floorDiv(micros, TimeUnit.DAYS.toMicros(1)), column, rowNumber);
    }
  }

  private void checkDay(long day, StructField column, long rowNumber) throws RowRefusedException {
    if (day < FIRST_DAY || day > LAST_DAY) {
      throw unstorable(column, rowNumber, "is outside the years 1 to 9999");
    }
  }

  private RowRefusedException missing(StructField column, long rowNumber) {
    return new RowRefusedException(
        "row %d has no usable value for %s, which the table declares NOT NULL. Send the file again with that value, or drop the constraint and run `kelpline retry`."
            .formatted(rowNumber, column.name()));
  }

  private RowRefusedException unstorable(StructField column, long rowNumber, String fault) {
    return new RowRefusedException(
        "row %d has a value for the partition column %s that %s, which the table cannot store. Send the file again with another value, or load into a table that is not partitioned by that column."
            .formatted(rowNumber, column.name(), fault));
  }
}
