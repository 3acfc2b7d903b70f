package io.kelpline.formats.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.limit.RecordSize;
import io.kelpline.formats.row.RowBuilder;
import io.kelpline.formats.schema.Column;
import io.kelpline.formats.schema.Kind;
import io.kelpline.formats.value.JsonText;
import io.kelpline.formats.value.Misfit;
import io.kelpline.formats.value.Numbers;
import io.kelpline.formats.value.Scalars;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Streams one JSON object from the parser into a row. */
final class JsonValues {
  private static final StructType OBJECT = new StructType();
  private static final ArrayType ARRAY = new ArrayType(DataTypes.NullType, true);
  private static final Pattern WITHOUT_CONTENT = Pattern.compile("(?:[\\[\\]{},]|null)*+");

  private final Scalars scalars;
  private final RowBuilder rows;
  private final JsonParser parser;
  private final Limits limits;
  private final RecordSize size;

  JsonValues(Scalars scalars, RowBuilder rows, JsonParser parser) {
    this.scalars = scalars;
    this.rows = rows;
    this.parser = parser;
    limits = rows.limits();
    size = rows.size();
  }

  /** Reads the fields of the object whose opening brace is the current token. */
  void readFields(Column struct, @Nullable Object[] values) throws IOException {
    long object = ++struct.objectsRead;
    int keys = 0;
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      keys++;
      JsonToken token = parser.nextToken();
      Column column =
          token == JsonToken.VALUE_NULL ? struct.find(name) : struct.findOrPropose(name);
      if (column != null && column.seenIn != object) {
        column.seenIn = object;
        column.seenAs = name;
        column.store(values, value(column, token));
      } else if (column != null) {
        readRepeat(struct, column, name, values);
      } else if (struct.skips(name)) {
        parser.skipChildren();
      } else if (token != JsonToken.VALUE_NULL) {
        rows.rescue(struct.pathTo(name), JsonText.copy(parser, limits));
      }
    }
    struct.sawObject(keys);
  }

  /** Of a repeated key the last wins, unless only an earlier one is spelled like the column. */
  private void readRepeat(Column struct, Column column, String name, @Nullable Object[] values)
      throws IOException {
    Object earlier = column.storedIn(values);
    JsonToken token = parser.currentToken();
    if (!column.seenAs.equals(column.name()) || name.equals(column.name())) {
      String path = struct.pathTo(column.seenAs);
      column.seenAs = name;
      Object later = value(column, token);
      column.store(values, later);
      rescueIfLost(path, earlier, later, column);
    } else if (token != JsonToken.VALUE_NULL) {
      String json = JsonText.copy(parser, limits);
      if (rows.tree().hasChanged() || !json.equals(JsonText.of(earlier, column.toType(), limits))) {
        rows.rescue(struct.pathTo(name), json);
      }
    }
  }

  /** Keeps a value that another has displaced, unless they are the same. */
  private void rescueIfLost(
      String path, @Nullable Object earlier, @Nullable Object later, Column column) {
    if (earlier != null && !rows.tree().hasChanged() && !Objects.deepEquals(earlier, later)) {
      rows.rescue(path, JsonText.of(earlier, column.toType(), limits));
    }
  }

  private @Nullable Object value(Column column, JsonToken token) throws IOException {
    Object value = fit(column, token);
    // The reader has held the record's text to the limit, so its content is not counted again.
    size.add(RecordSize.weight(value));
    return value instanceof Misfit misfit
        ? rows.rescue(column, misfit, JsonText.copy(parser, limits))
        : value;
  }

  /** The value that starts at this token, or a {@link Misfit}. */
  @Nullable Object fit(Column column, JsonToken token) throws IOException {
    return switch (token) {
      case VALUE_NULL -> null;
      case VALUE_STRING ->
          column.kind() == Kind.BINARY ? base64() : scalars.string(column, parser.getText());
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> Numbers.fitWritten(column, numberText());
      case START_OBJECT -> object(column);
      case START_ARRAY -> array(column);
      default -> Scalars.truth(column, token == JsonToken.VALUE_TRUE);
    };
  }

  /** The parser also takes -INF, +INF and +Infinity, which Java's numbers spell otherwise. */
  private String numberText() throws IOException {
    return parser.isNaN() ? String.valueOf(parser.getDoubleValue()) : parser.getText();
  }

  private Object base64() throws IOException {
    try {
      return Base64.getDecoder().decode(parser.getText());
    } catch (IllegalArgumentException notBase64) {
      return Misfit.PLAIN;
    }
  }

  private @Nullable Object object(Column column) throws IOException {
    column.shapeLike(OBJECT);
    if (column.kind() != Kind.STRUCT) {
      return column.kind() == Kind.MAP ? map(column) : asText(column);
    }
    @Nullable Object[] values = rows.newStruct(column);
    readFields(column, values);
    return new GenericInternalRow(values);
  }

  private @Nullable Object array(Column column) throws IOException {
    column.shapeLike(ARRAY);
    if (column.kind() != Kind.ARRAY) {
      return asText(column);
    }
    Column items = column.items();
    List<@Nullable Object> values = new ArrayList<>();
    for (JsonToken token = parser.nextToken();
        token != JsonToken.END_ARRAY;
        token = parser.nextToken()) {
      items.itemIndex = values.size();
      values.add(value(items, token));
    }
    return new GenericArrayData(values.toArray());
  }

  private Object map(Column column) throws IOException {
    Column keys = column.keys();
    Column items = column.items();
    Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      JsonToken token = parser.nextToken();
      Object key = scalars.string(keys, name);
      size.add(2 * RecordSize.OBJECT);
      items.itemKey = name;
      if (key instanceof Misfit) {
        rows.rescue(items.path(), JsonText.copy(parser, limits));
      } else {
        Object later = value(items, token);
        Object earlier = entries.put(key, later);
        if (earlier != null) {
          rescueIfLost(items.path(), earlier, later, items);
        }
      }
    }
    return new ArrayBasedMapData(
        new GenericArrayData(entries.keySet().toArray()),
        new GenericArrayData(entries.values().toArray()));
  }

  /** An object or array in a column of another shape. */
  private @Nullable Object asText(Column column) throws IOException {
    String json = JsonText.copy(parser, limits);
    if (column.isFresh() && !WITHOUT_CONTENT.matcher(json).matches()) {
      column.want(DataTypes.StringType);
    }
    return column.kind() == Kind.STRING
        ? UTF8String.fromString(json)
        : rows.rescue(column, Misfit.PLAIN, json);
  }
}
