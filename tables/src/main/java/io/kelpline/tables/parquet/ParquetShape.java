package io.kelpline.tables.parquet;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.ProjectingInternalRow;
import org.apache.spark.sql.execution.datasources.parquet.ParquetWriteSupport;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.jdk.javaapi.CollectionConverters;

/**
 * A schema in Parquet's terms, divided into its {@link FlatColumn}s and the rest. Converting a
 * schema costs more than writing a small file, so all threads share the result.
 */
final class ParquetShape {
  private static final LoadingCache<StructType, ParquetShape> RECENT =
      CacheBuilder.newBuilder().maximumSize(32).build(CacheLoader.from(ParquetShape::new));

  private final StructType schema;
  private final WriteSupport.WriteContext context;
  private final MessageType whole;
  private final List<Integer> flat;
  private final List<Integer> rest;
  private final MessageType restType;
  private final Queue<RestWriter> idleWriters = new ConcurrentLinkedQueue<>();

  private ParquetShape(StructType schema) {
    this.schema = schema;
    context = SparkParquet.writer().init(SparkParquet.writing(schema));
    flat = positions(true);
    rest = positions(false);
    whole = FieldIds.withInnerIds(context.getSchema(), schema);
    restType = new MessageType(whole.getName(), rest.stream().map(whole::getType).toList());
  }

  static ParquetShape of(StructType schema) {
    return RECENT.getUnchecked(schema);
  }

  private List<Integer> positions(boolean areFlat) {
    return IntStream.range(0, schema.size())
        .filter(i -> FlatColumn.takes(schema.apply(i)) == areFlat)
        .boxed()
        .toList();
  }

  MessageType whole() {
    return whole;
  }

  Map<String, String> footerEntries() {
    return context.getExtraMetaData();
  }

  List<Integer> flatPositions() {
    return flat;
  }

  DataType typeAt(int position) {
    return schema.apply(position).dataType();
  }

  MessageType rest() {
    return restType;
  }

  RestWriter restWriter(RecordConsumer records) {
    RestWriter writer = Objects.requireNonNullElseGet(idleWriters.poll(), RestWriter::new);
    writer.spark.prepareForWrite(records);
    return writer;
  }

  /** Takes whole rows, and has Spark write their columns that are not flat. */
  final class RestWriter {
    private final ParquetWriteSupport spark = SparkParquet.writer();
    private final ProjectingInternalRow view;

    private RestWriter() {
      var fields = new StructType(rest.stream().map(schema::apply).toArray(StructField[]::new));
      var unused = spark.init(SparkParquet.writing(fields));
      view =
          new ProjectingInternalRow(
              fields, CollectionConverters.asScala(List.<Object>copyOf(rest)).toIndexedSeq());
    }

    void write(InternalRow row) {
      view.project(row);
      spark.write(view);
    }

    /** Lets go of the row group, and leaves this writer to the next one. */
    void release() {
      spark.prepareForWrite(null);
      view.project(null);
      idleWriters.add(this);
    }
  }
}
