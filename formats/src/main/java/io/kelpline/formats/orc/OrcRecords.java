package io.kelpline.formats.orc;

import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.limit.RecordSize;
import io.kelpline.formats.schema.Kind;
import io.kelpline.formats.schema.Types;
import io.kelpline.formats.value.DecimalColumn;
import io.kelpline.formats.value.FineTime;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MultiValuedColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.UnionColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.TypeDescription;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Takes Catalyst's values out of ORC's column vectors. */
final class OrcRecords {
  private static final String SPARK_TYPE = "spark.sql.catalyst.type";

  private interface Decode {
    Object from(ColumnVector vector, int row);
  }

  private record Node(DataType type, Decode decode, int weight) {
    Node(DataType type, Decode decode) {
      this(type, decode, RecordSize.weightOf(type));
    }
  }

  private final boolean fromSpark;
  private final Limits limits;
  private final RecordSize size;
  private final List<String> names;
  private final Node[] fields;
  private ZoneId writerZone = ZoneOffset.UTC;

  /**
   * @param fromSpark whether Spark wrote the file: it stores instants as times on its own clock
   */
  OrcRecords(TypeDescription schema, boolean fromSpark, Limits limits) {
    this.fromSpark = fromSpark;
    this.limits = limits;
    size = new RecordSize(limits);
    boolean struct = schema.getCategory() == TypeDescription.Category.STRUCT;
    names = struct ? schema.getFieldNames() : List.of("value");
    fields = (struct ? children(schema, 1) : List.of(node(schema, 1))).toArray(Node[]::new);
  }

  StructType schema() {
    return structType(names, List.of(fields));
  }

  void setWriterZone(String zone) {
    writerZone = TimeZone.getTimeZone(zone).toZoneId().normalized();
  }

  @Nullable Object[] row(VectorizedRowBatch batch, int row) {
    size.beginNext();
    return values(fields, batch.cols, row);
  }

  private @Nullable Object valueAt(Node node, ColumnVector vector, int row) {
    int index = vector.isRepeating ? 0 : row;
    boolean present = vector.noNulls || !vector.isNull[index];
    size.add(present ? node.weight() : RecordSize.NULL);
    return present ? node.decode().from(vector, index) : null;
  }

  private List<Node> children(TypeDescription parent, int depth) {
    limits.checkDepth(depth);
    return parent.getChildren().stream().map(child -> node(child, depth + 1)).toList();
  }

  private Node node(TypeDescription type, int depth) {
    return switch (type.getCategory()) {
      case BOOLEAN -> new Node(DataTypes.BooleanType, (v, i) -> whole(v, i) != 0);
      case BYTE -> new Node(DataTypes.ByteType, (v, i) -> (byte) whole(v, i));
      case SHORT -> new Node(DataTypes.ShortType, (v, i) -> (short) whole(v, i));
      case INT -> new Node(DataTypes.IntegerType, (v, i) -> (int) whole(v, i));
      case LONG ->
          new Node(
              "timestamp_ntz".equals(type.getAttributeValue(SPARK_TYPE))
                  ? DataTypes.TimestampNTZType
                  : DataTypes.LongType,
              OrcRecords::whole);
      case DATE -> new Node(DataTypes.DateType, (v, i) -> (int) whole(v, i));
      case FLOAT ->
          new Node(DataTypes.FloatType, (v, i) -> (float) ((DoubleColumnVector) v).vector[i]);
      case DOUBLE -> new Node(DataTypes.DoubleType, (v, i) -> ((DoubleColumnVector) v).vector[i]);
      case STRING, CHAR, VARCHAR ->
          new Node(DataTypes.StringType, (v, i) -> UTF8String.fromBytes(bytes(v, i)));
      case DECIMAL -> {
        DecimalColumn digits = new DecimalColumn(type.getPrecision(), type.getScale());
        yield new Node(
            digits.type(),
            (v, i) ->
                digits.value(
                    ((DecimalColumnVector) v).vector[i].getHiveDecimal().bigDecimalValue()));
      }
      case TIMESTAMP_INSTANT ->
          new Node(DataTypes.TimestampType, (v, i) -> time(v, i, ZoneOffset.UTC, Kind.TIMESTAMP));
      case TIMESTAMP ->
          fromSpark
              ? new Node(DataTypes.TimestampType, (v, i) -> time(v, i, writerZone, Kind.TIMESTAMP))
              : new Node(
                  DataTypes.TimestampNTZType,
                  (v, i) -> time(v, i, ZoneOffset.UTC, Kind.TIMESTAMP_NTZ));
      case STRUCT -> {
        Node[] children = children(type, depth).toArray(Node[]::new);
        yield new Node(
            structType(type.getFieldNames(), List.of(children)),
            (v, i) -> new GenericInternalRow(values(children, ((StructColumnVector) v).fields, i)));
      }
      case LIST -> {
        Node item = children(type, depth).get(0);
        yield new Node(
            new ArrayType(item.type(), true),
            (v, i) -> items(item, ((ListColumnVector) v).child, v, i));
      }
      case MAP -> map(children(type, depth));
      case UNION -> union(children(type, depth));
      default -> new Node(DataTypes.BinaryType, this::bytes);
    };
  }

  private Node map(List<Node> entry) {
    return new Node(
        new MapType(entry.get(0).type(), entry.get(1).type(), true),
        (v, i) ->
            new ArrayBasedMapData(
                items(entry.get(0), ((MapColumnVector) v).keys, v, i),
                items(entry.get(1), ((MapColumnVector) v).values, v, i)));
  }

  private Node union(List<Node> members) {
    return new Node(
        structType(
            IntStream.range(0, members.size()).mapToObj(i -> "member" + i).toList(), members),
        (v, i) -> {
          UnionColumnVector union = (UnionColumnVector) v;
          @Nullable Object[] values = new Object[members.size()];
          size.add((long) RecordSize.NULL * values.length);
          int tag = union.tags[i];
          values[tag] = valueAt(members.get(tag), union.fields[tag], i);
          return new GenericInternalRow(values);
        });
  }

  private static StructType structType(List<String> names, List<Node> fields) {
    return Types.struct(names, fields.stream().map(Node::type).toList());
  }

  private @Nullable Object[] values(Node[] fields, ColumnVector[] vectors, int row) {
    @Nullable Object[] values = new Object[fields.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = valueAt(fields[i], vectors[i], row);
    }
    return values;
  }

  private ArrayData items(Node item, ColumnVector child, ColumnVector parent, int row) {
    MultiValuedColumnVector ranges = (MultiValuedColumnVector) parent;
    @Nullable Object[] values = new Object[(int) ranges.lengths[row]];
    for (int i = 0; i < values.length; i++) {
      values[i] = valueAt(item, child, (int) ranges.offsets[row] + i);
    }
    return new GenericArrayData(values);
  }

  private static long whole(ColumnVector vector, int row) {
    return ((LongColumnVector) vector).vector[row];
  }

  private byte[] bytes(ColumnVector vector, int row) {
    BytesColumnVector bytes = (BytesColumnVector) vector;
    size.add(bytes.length[row]);
    int start = bytes.start[row];
    return bytes.length[row] == 0
        ? new byte[0]
        : Arrays.copyOfRange(bytes.vector[row], start, start + bytes.length[row]);
  }

  private static Object time(ColumnVector vector, int row, ZoneId clock, Kind kind) {
    TimestampColumnVector times = (TimestampColumnVector) vector;
    // Before 1970, Arrow writes negative nanoseconds, which the milliseconds then include too.
    long seconds = Math.floorDiv(times.time[row] - Math.min(times.nanos[row], 0) / 1_000_000, 1000);
    if (!clock.equals(ZoneOffset.UTC)) {
      seconds =
          LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC).atZone(clock).toEpochSecond();
    }
    return FineTime.value(seconds, times.nanos[row], kind);
  }
}
