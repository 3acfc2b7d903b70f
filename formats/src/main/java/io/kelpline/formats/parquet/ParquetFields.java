package io.kelpline.formats.parquet;

import io.kelpline.columns.Field;
import io.kelpline.columns.Field.Depth;
import io.kelpline.columns.Field.Form;
import io.kelpline.columns.PlainValues;
import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.schema.Types;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.MapType;

/** Finds the structs, arrays and maps in a file's schema, as old and new writers spell them. */
final class ParquetFields {
  private final Iterator<ParquetLeaf> leaves;
  private final Limits limits;

  private ParquetFields(ParquetSchema schema, Limits limits) {
    leaves = schema.leaves().iterator();
    this.limits = limits;
  }

  static Field rootOf(ParquetSchema schema, Limits limits) {
    return new ParquetFields(schema, limits).struct(schema.message(), Depth.ROW, 0);
  }

  private List<Field> children(GroupType group, Depth depth, int nesting) {
    limits.checkDepth(nesting);
    return group.getFields().stream().map(field -> field(field, depth, nesting)).toList();
  }

  private Field field(Type field, Depth holder, int nesting) {
    Depth depth = holder.field(field.isRepetition(Type.Repetition.OPTIONAL));
    return field.isRepetition(Type.Repetition.REPEATED)
        ? list(value(field, depth.entry(), nesting), depth)
        : value(field, depth, nesting);
  }

  private Field value(Type field, Depth depth, int nesting) {
    if (field.isPrimitive()) {
      ParquetLeaf leaf = leaves.next();
      int width = PlainValues.widthOf(field.asPrimitiveType());
      return Field.primitive(leaf.type(), leaf.form(), depth, width, leaf.decoder());
    }
    GroupType group = field.asGroupType();
    LogicalTypeAnnotation logical = group.getLogicalTypeAnnotation();
    boolean isList = logical instanceof ListLogicalTypeAnnotation;
    if (group.getFieldCount() != 1
        || !group.getType(0).isRepetition(Type.Repetition.REPEATED)
        || !(isList
            || logical instanceof MapLogicalTypeAnnotation
            || logical instanceof MapKeyValueTypeAnnotation)) {
      return struct(group, depth, nesting);
    }
    limits.checkDepth(nesting + 1);
    Type entry = group.getType(0);
    if (!isList && !entry.isPrimitive() && entry.asGroupType().getFieldCount() == 2) {
      List<Field> sides = children(entry.asGroupType(), depth.entry(), nesting + 1);
      var type = new MapType(sides.get(0).type(), sides.get(1).type(), true);
      return Field.nested(type, Form.MAP, depth, sides);
    }
    return list(
        wrapsItem(entry, group)
            ? field(entry.asGroupType().getType(0), depth.entry(), nesting + 1)
            : value(entry, depth.entry(), nesting + 1),
        depth);
  }

  /** Older writers repeat the item itself, and the format's rules tell those lists by name. */
  private static boolean wrapsItem(Type entry, GroupType list) {
    return !entry.isPrimitive()
        && entry.asGroupType().getFieldCount() == 1
        && !entry.asGroupType().getType(0).isRepetition(Type.Repetition.REPEATED)
        && !entry.getName().equals("array")
        && !entry.getName().equals(list.getName() + "_tuple");
  }

  private Field struct(GroupType group, Depth depth, int nesting) {
    List<Field> children = children(group, depth, nesting + 1);
    var type =
        Types.struct(
            group.getFields().stream().map(Type::getName).toList(),
            children.stream().map(Field::type).toList());
    return Field.nested(type, Form.STRUCT, depth, children);
  }

  private static Field list(Field items, Depth depth) {
    return Field.nested(new ArrayType(items.type(), true), Form.ARRAY, depth, List.of(items));
  }
}
