package io.kelpline.formats.avro;

import com.google.common.base.Suppliers;
import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.limit.RecordSize;
import io.kelpline.formats.schema.Kind;
import io.kelpline.formats.schema.Types;
import io.kelpline.formats.value.DecimalColumn;
import io.kelpline.formats.value.FineTime;
import io.kelpline.formats.value.JsonText;
import io.kelpline.formats.value.Uuids;
import io.kelpline.formats.value.WriterCalendar;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Decodes Avro's records straight into Catalyst's values, with the types that Spark gives them. */
final class AvroRecords {
  private interface Decode {
    @Nullable Object from(BinaryDecoder in) throws IOException;
  }

  private record Node(DataType type, Decode decode) {}

  /** Named types can be used over and over, so a short schema can stand for a vast one. */
  private static final int MAX_NODES = 100_000;

  private final WriterCalendar calendar;
  private final Limits limits;
  private final Set<String> enclosing = new HashSet<>();
  private final RecordSize size;
  private final Node root;
  private int nodes;

  AvroRecords(Schema schema, WriterCalendar calendar, Limits limits) {
    this.calendar = calendar;
    this.limits = limits;
    size = new RecordSize(limits);
    Node top = node(schema, 1);
    root = top.type() instanceof StructType ? top : struct(List.of("value"), List.of(top));
  }

  StructType schema() {
    return (StructType) root.type();
  }

  @Nullable Object[] next(BinaryDecoder in) throws IOException {
    size.beginNext();
    return root.decode().from(in) instanceof GenericInternalRow row
        ? row.values()
        : new Object[schema().size()];
  }

  private Node node(Schema schema, int depth) {
    if (++nodes > MAX_NODES) {
      throw new BrokenFileException(
          "its schema has more than %d fields. Write it with fewer.", MAX_NODES);
    }
    Node logical =
        schema.getLogicalType() == null ? null : logical(schema, schema.getLogicalType());
    if (logical != null) {
      return logical;
    }
    return switch (schema.getType()) {
      case NULL -> new Node(DataTypes.NullType, in -> null);
      case BOOLEAN -> new Node(DataTypes.BooleanType, BinaryDecoder::readBoolean);
      case INT -> new Node(DataTypes.IntegerType, BinaryDecoder::readInt);
      case LONG -> new Node(DataTypes.LongType, BinaryDecoder::readLong);
      case FLOAT -> new Node(DataTypes.FloatType, BinaryDecoder::readFloat);
      case DOUBLE -> new Node(DataTypes.DoubleType, BinaryDecoder::readDouble);
      case STRING -> new Node(DataTypes.StringType, this::string);
      case BYTES, FIXED -> new Node(DataTypes.BinaryType, in -> bytes(in, schema));
      case ENUM ->
          new Node(
              DataTypes.StringType,
              in -> UTF8String.fromString(schema.getEnumSymbols().get(in.readEnum())));
      case RECORD -> record(schema, depth);
      case ARRAY -> array(node(schema.getElementType(), deeper(depth)));
      case MAP -> map(node(schema.getValueType(), deeper(depth)));
      case UNION -> union(schema.getTypes().stream().map(branch -> node(branch, depth)).toList());
    };
  }

  private int deeper(int depth) {
    limits.checkDepth(depth);
    return depth + 1;
  }

  private @Nullable Node logical(Schema schema, LogicalType logical) {
    if (logical instanceof LogicalTypes.Decimal decimal) {
      DecimalColumn digits = new DecimalColumn(decimal.getPrecision(), decimal.getScale());
      return new Node(digits.type(), in -> digits.value(bytes(in, schema)));
    }
    String name = logical.getName();
    long perSecond =
        name.endsWith("millis") ? 1_000 : name.endsWith("micros") ? 1_000_000 : 1_000_000_000;
    if (name.equals("date")) {
      return new Node(DataTypes.DateType, in -> calendar.day(in.readInt()));
    } else if (name.startsWith("time-")) {
      return new Node(DataTypes.StringType, in -> FineTime.timeOfDay(in.readLong(), perSecond));
    } else if (name.startsWith("timestamp-")) {
      return new Node(
          DataTypes.TimestampType,
          in -> calendar.timestamp(in.readLong(), perSecond, Kind.TIMESTAMP));
    } else if (name.startsWith("local-timestamp-")) {
      return new Node(
          DataTypes.TimestampNTZType,
          in -> calendar.timestamp(in.readLong(), perSecond, Kind.TIMESTAMP_NTZ));
    } else if (name.equals("uuid") && schema.getType() == Schema.Type.FIXED) {
      return new Node(DataTypes.StringType, in -> Uuids.text(bytes(in, schema)));
    }
    return null;
  }

  private Node record(Schema schema, int depth) {
    if (!enclosing.add(schema.getFullName())) {
      return recursion(schema, depth);
    }
    List<Node> fields =
        schema.getFields().stream().map(field -> node(field.schema(), deeper(depth))).toList();
    enclosing.remove(schema.getFullName());
    return struct(schema.getFields().stream().map(Schema.Field::name).toList(), fields);
  }

  /** No table type can hold itself, so a record within one of its own kind becomes JSON text. */
  private Node recursion(Schema schema, int depth) {
    Supplier<Node> inner = Suppliers.memoize(() -> record(schema, depth));
    return new Node(
        DataTypes.StringType,
        in -> {
          long before = size.bytes();
          String json = JsonText.of(inner.get().decode().from(in), inner.get().type(), limits);
          size.add(Math.max(0, before + json.length() - size.bytes()));
          return new JsonText.Embedded(json);
        });
  }

  private static StructType structType(List<String> names, List<Node> fields) {
    return Types.struct(names, fields.stream().map(Node::type).toList());
  }

  private Node struct(List<String> names, List<Node> fields) {
    Decode[] decoders = fields.stream().map(Node::decode).toArray(Decode[]::new);
    return new Node(
        structType(names, fields),
        in -> {
          @Nullable Object[] values = new Object[decoders.length];
          for (int i = 0; i < values.length; i++) {
            values[i] = size.count(decoders[i].from(in));
          }
          return new GenericInternalRow(values);
        });
  }

  private Node array(Node item) {
    return new Node(
        new ArrayType(item.type(), true),
        in -> {
          List<@Nullable Object> values = new ArrayList<>();
          for (long count = in.readArrayStart(); count > 0; count = in.arrayNext()) {
            size.checkRoom(count * RecordSize.NULL);
            for (long i = 0; i < count; i++) {
              values.add(size.count(item.decode().from(in)));
            }
          }
          return new GenericArrayData(values.toArray());
        });
  }

  private Node map(Node item) {
    return new Node(
        new MapType(DataTypes.StringType, item.type(), true),
        in -> {
          List<@Nullable Object> keys = new ArrayList<>();
          List<@Nullable Object> values = new ArrayList<>();
          for (long count = in.readMapStart(); count > 0; count = in.mapNext()) {
            size.checkRoom(count * RecordSize.NULL);
            for (long i = 0; i < count; i++) {
              size.add(RecordSize.OBJECT);
              keys.add(size.count(string(in)));
              values.add(size.count(item.decode().from(in)));
            }
          }
          return new ArrayBasedMapData(
              new GenericArrayData(keys.toArray()), new GenericArrayData(values.toArray()));
        });
  }

  /** One type, int with long, float with double, or else a struct with a member for each branch. */
  private Node union(List<Node> branches) {
    List<Node> members = branches.stream().filter(b -> Kind.of(b.type()) != Kind.NONE).toList();
    Set<Kind> kinds = members.stream().map(b -> Kind.of(b.type())).collect(Collectors.toSet());
    Decode chosen = in -> branches.get(in.readIndex()).decode().from(in);
    if (members.size() <= 1) {
      return new Node(members.isEmpty() ? DataTypes.NullType : members.get(0).type(), chosen);
    } else if (kinds.equals(Set.of(Kind.INT, Kind.LONG))) {
      return new Node(
          DataTypes.LongType,
          in -> chosen.from(in) instanceof Number n ? (Object) n.longValue() : null);
    } else if (kinds.equals(Set.of(Kind.FLOAT, Kind.DOUBLE))) {
      return new Node(
          DataTypes.DoubleType,
          in -> chosen.from(in) instanceof Number n ? (Object) n.doubleValue() : null);
    }
    int[] positions = branches.stream().mapToInt(members::indexOf).toArray();
    return new Node(
        structType(
            IntStream.range(0, members.size()).mapToObj(i -> "member" + i).toList(), members),
        in -> {
          int position = positions[in.readIndex()];
          if (position < 0) {
            return null;
          }
          @Nullable Object[] values = new Object[members.size()];
          size.add((long) RecordSize.NULL * values.length);
          values[position] = size.count(members.get(position).decode().from(in));
          return new GenericInternalRow(values);
        });
  }

  private UTF8String string(BinaryDecoder in) throws IOException {
    return UTF8String.fromBytes(bytes(in, in.readLong()));
  }

  private byte[] bytes(BinaryDecoder in, Schema schema) throws IOException {
    return bytes(in, schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : in.readLong());
  }

  private byte[] bytes(BinaryDecoder in, long length) throws IOException {
    size.checkRoom(length);
    byte[] bytes = new byte[Math.toIntExact(length)];
    in.readFixed(bytes);
    return bytes;
  }
}
