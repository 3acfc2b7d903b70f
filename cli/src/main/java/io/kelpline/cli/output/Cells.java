package io.kelpline.cli.output;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** Values, Spark's too, as JSON and as text. */
public final class Cells {
  static final ObjectMapper JSON =
      new ObjectMapper().enable(JsonGenerator.Feature.WRITE_BIGDECIMAL_AS_PLAIN);
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private Cells() {}

  public static JsonNode of(@Nullable Object value) {
    if (value instanceof Row struct) {
      ObjectNode object = NODES.objectNode();
      String[] names = struct.schema().fieldNames();
      IntStream.range(0, names.length).forEach(i -> object.set(names[i], of(struct.get(i))));
      return object;
    }
    if (value instanceof scala.collection.Map<?, ?> map) {
      return of(CollectionConverters.asJava(map));
    }
    if (value instanceof Map<?, ?> map) {
      ObjectNode object = NODES.objectNode();
      map.forEach((key, entry) -> object.set(text(of(key)), of(entry)));
      return object;
    }
    if (value instanceof scala.collection.Seq<?> list) {
      return NODES
          .arrayNode()
          .addAll(CollectionConverters.asJava(list).stream().map(Cells::of).toList());
    }
    if (value instanceof BigDecimal decimal) {
      // A column that was widened has 18 places, whatever its values.
      return NODES.numberNode(decimal.scale() > 8 ? decimal.stripTrailingZeros() : decimal);
    }
    if (value == null
        || value instanceof Number
        || value instanceof Boolean
        || value instanceof byte[]) {
      return value == null ? NODES.nullNode() : JSON.valueToTree(value);
    }
    return NODES.textNode(value.toString());
  }

  /** Empty for null. */
  static String text(JsonNode cell) {
    if (cell.isContainerNode() || cell.isBigDecimal()) {
      try {
        return JSON.writeValueAsString(cell);
      } catch (JsonProcessingException e) {
        throw new UncheckedIOException(e);
      }
    }
    return cell.isNull() ? "" : cell.asText();
  }
}
