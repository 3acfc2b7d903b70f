package io.kelpline.tables.parquet;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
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

/** A schema in Parquet's terms, divided into its {@link FlatColumn}s and the rest. */
final class ParquetShape {
  private final StructType schema;
  private final WriteSupport.WriteContext context;
  private final List<Integer> flat;
  private final List<Integer> rest;

  ParquetShape(StructType schema) {
    this.schema = schema;
    context = SparkParquet.writer().init(SparkParquet.writing(schema));
    flat = positions(true);
    rest = positions(false);
  }

  private List<Integer> positions(boolean areFlat) {
    return IntStream.range(0, schema.size())
        .filter(i -> FlatColumn.takes(schema.apply(i)) == areFlat)
        .boxed()
        .toList();
  }

  MessageType whole() {
    return context.getSchema();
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
    return new MessageType(whole().getName(), rest.stream().map(whole()::getType).toList());
  }

  /** Takes whole rows, and has Spark write their columns that are not flat. */
  Consumer<InternalRow> restWriter(RecordConsumer records) {
    var fields = new StructType(rest.stream().map(schema::apply).toArray(StructField[]::new));
    ParquetWriteSupport writer = SparkParquet.writer();
    var unused = writer.init(SparkParquet.writing(fields));
    writer.prepareForWrite(records);
    var view =
        new ProjectingInternalRow(
            fields, CollectionConverters.asScala(List.<Object>copyOf(rest)).toIndexedSeq());
    return row -> {
      view.project(row);
      writer.write(view);
    };
  }
}
