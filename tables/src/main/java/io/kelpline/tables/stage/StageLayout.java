package io.kelpline.tables.stage;

import io.kelpline.core.UsageException;
import io.kelpline.tables.FileTypes;
import io.kelpline.tables.Partitions;
import io.kelpline.tables.RowKeys;
import io.kelpline.tables.TableLayout;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructType;

/** A stage has only a schema. Each entry keeps its own, so any change needs no rewrite. */
record StageLayout(StructType schema) implements TableLayout {

  @Override
  public boolean keepsRows() {
    return false;
  }

  @Override
  public TableLayout widenedTo(StructType wider) {
    return new StageLayout(wider);
  }

  @Override
  public boolean takesFilesOf(TableLayout written) {
    return FileTypes.holds(schema, written.schema());
  }

  @Override
  public StructType fileSchema() {
    return schema;
  }

  @Override
  public int[] filePositions() {
    return IntStream.range(0, schema.size()).toArray();
  }

  @Override
  public String physicalName(String column) {
    return column;
  }

  @Override
  public List<String> partitionColumns() {
    return List.of();
  }

  @Override
  public Partitions partitions() {
    return Partitions.NONE;
  }

  @Override
  public Optional<String> sourceSchema() {
    return Optional.empty();
  }

  @Override
  public Optional<RowKeys> keys() {
    return Optional.empty();
  }

  @Override
  public boolean mapsColumns() {
    return false;
  }

  @Override
  public boolean awaitsFirstMerge() {
    return false;
  }

  @Override
  public boolean awaitsFirstRows() {
    return false;
  }

  @Override
  public TableLayout withFirstRows() {
    return this;
  }

  @Override
  public TableLayout withKeys(Optional<RowKeys> keys) {
    return refusedIf(keys.isPresent(), "mergeKeys");
  }

  @Override
  public TableLayout awaitingFirstMerge(boolean awaits) {
    return refusedIf(awaits, "mergeKeys");
  }

  @Override
  public TableLayout partitionedBy(List<String> columns, StructType declared) {
    return refusedIf(!columns.isEmpty(), "partitionBy");
  }

  @Override
  public TableLayout withSourceSchema(String json) {
    return refusedIf(true, "transform");
  }

  @Override
  public TableLayout withColumnMapping() {
    return refusedIf(true, "columnMapping");
  }

  @Override
  public TableLayout withRetention(Duration retention) {
    return refusedIf(true, "tableRetention");
  }

  private TableLayout refusedIf(boolean wanted, String option) {
    if (wanted) {
      throw new UsageException(
          "%s does not apply to a Spark query's source: drop it.".formatted(option));
    }
    return this;
  }
}
