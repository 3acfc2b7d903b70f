package io.kelpline.tables;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** How rows are laid out in a table: what a task needs to write a data file. Compared by value. */
public interface TableLayout extends Serializable {
  /** As users see it, with the format's metadata on its fields. */
  StructType schema();

  /** The columns whose values are in the table's log, and not in its data files. */
  List<String> partitionColumns();

  /** All that the table is partitioned by. */
  default List<PartitionTerm> partitionTerms() {
    return partitionColumns().stream()
        .map(column -> new PartitionTerm(PartitionTerm.IDENTITY, 0, column))
        .toList();
  }

  Partitions partitions();

  /** The type that a column gets when it is declared with this one. */
  default DataType storedAs(DataType declared) {
    return declared;
  }

  /** Whether readers take a data file's bounds for its least and greatest values. */
  default boolean needsExactBounds() {
    return false;
  }

  /** False where rows are handed on, so that they can be neither compared nor taken back. */
  boolean keepsRows();

  /** This layout with more columns or wider types. */
  TableLayout widenedTo(StructType wider);

  /** Under a transform: the schema of the files, as JSON. The table's own is that of the result. */
  Optional<String> sourceSchema();

  TableLayout withSourceSchema(String json);

  /** Whether columns have physical names of their own, so that they can be renamed and dropped. */
  boolean mapsColumns();

  /** This layout with column mapping, under which the data files that exist stay valid. */
  TableLayout withColumnMapping();

  /** This layout, in a table that keeps its old versions and their data files for so long. */
  TableLayout withRetention(Duration retention);

  /** Empty unless the table keeps one row for each key. */
  Optional<RowKeys> keys();

  TableLayout withKeys(Optional<RowKeys> keys);

  /** Whether it has keys by which no file has been merged, so that they can still be corrected. */
  boolean awaitsFirstMerge();

  TableLayout awaitingFirstMerge(boolean awaits);

  /** Whether Kelpline made the table and has never given it rows. */
  boolean awaitsFirstRows();

  /** This layout from the commit of the table's first rows on. */
  TableLayout withFirstRows();

  /**
   * This layout with other entries of {@code partitionBy}, for a table without data files. The old
   * ones' columns go, unless they are declared. A plain one that is neither declared nor there
   * already is text.
   */
  TableLayout partitionedBy(List<String> columns, StructType declared);

  /**
   * Whether data files written under another layout can be committed under this one: each of their
   * columns, at any depth, has the same type, physical name and id here, and they meet every NOT
   * NULL and partition column. Columns that they lack read as null.
   */
  boolean takesFilesOf(TableLayout written);

  /** The columns of a data file, under their physical names and with their field ids. */
  StructType fileSchema();

  /** Where each column of {@link #fileSchema} is in a row of {@link #schema}. */
  int[] filePositions();

  String physicalName(String column);
}
