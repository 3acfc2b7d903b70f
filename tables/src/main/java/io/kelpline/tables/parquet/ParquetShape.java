package io.kelpline.tables.parquet;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.types.StructType;

/**
 * A schema in Parquet's terms, as Spark would write it. Converting a schema costs more than writing
 * a small file, so all threads share the result.
 */
final class ParquetShape {
  private static final LoadingCache<StructType, ParquetShape> RECENT =
      CacheBuilder.newBuilder().maximumSize(32).build(CacheLoader.from(ParquetShape::new));

  private final StructType schema;
  private final WriteSupport.WriteContext context;
  private final MessageType whole;
  private final List<ColumnDescriptor> columns;

  private ParquetShape(StructType schema) {
    this.schema = schema;
    context = SparkParquet.writer().init(SparkParquet.writing(schema));
    whole = FieldIds.withInnerIds(context.getSchema(), schema);
    columns = whole.getColumns();
  }

  static ParquetShape of(StructType schema) {
    return RECENT.getUnchecked(schema);
  }

  MessageType whole() {
    return whole;
  }

  List<ColumnDescriptor> columns() {
    return columns;
  }

  Map<String, String> footerEntries() {
    return context.getExtraMetaData();
  }

  StructType schema() {
    return schema;
  }

  /** The top-level columns that a {@link ChunkCopy} can copy. */
  Set<Type> flat() {
    return IntStream.range(0, schema.size())
        .filter(i -> ChunkCopy.takes(schema.apply(i)))
        .mapToObj(whole::getType)
        .collect(Collectors.toSet());
  }
}
