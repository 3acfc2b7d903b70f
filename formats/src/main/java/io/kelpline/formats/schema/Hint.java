package io.kelpline.formats.schema;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The type that a user gave to a column at any depth, as in {@code users.element.age INT}.
 *
 * @param path field names, and {@code element}, {@code key} or {@code value} for an array's or a
 *     map's parts
 * @param metadata holds the DDL's comment
 */
public record Hint(List<String> path, DataType type, Metadata metadata) {
  public static final String ELEMENT = "element";
  public static final String KEY = "key";
  public static final String VALUE = "value";

  private static final Pattern NAME = Pattern.compile("`((?:[^`]|``)*+)`|[\\p{L}\\p{N}_]++");
  private static final Pattern LITERAL_OR_PATH =
      Pattern.compile(
          "'(?:[^'\\\\]|\\\\.)*+'|\"(?:[^\"\\\\]|\\\\.)*+\"|(?:%1$s)(?<dotted>(?:\\.(?:%1$s))++)?"
              .formatted(NAME));

  /** Spark's DDL has no paths, so each passes as one name, with this between its steps. */
  private static final String STEP = "\0";

  /** Parses DDL whose names may be paths, or throws {@link IllegalArgumentException}. */
  public static List<Hint> parseAll(String ddl) {
    Matcher tokens = LITERAL_OR_PATH.matcher(ddl);
    String flat =
        tokens.replaceAll(
            token ->
                Matcher.quoteReplacement(
                    tokens.group("dotted") == null ? token.group() : asOneName(token.group())));
    return Arrays.stream(Types.parseDdl(flat).fields()).map(Hint::of).toList();
  }

  private static String asOneName(String path) {
    return NAME.matcher(path)
        .results()
        .map(Hint::withoutBackticks)
        .collect(Collectors.joining(STEP, "`", "`"));
  }

  private static String withoutBackticks(MatchResult name) {
    return name.group(1) == null ? name.group() : name.group(1);
  }

  private static Hint of(StructField field) {
    List<String> path = Splitter.on(STEP).splitToList(field.name());
    checkArgument(!path.contains("") && !field.dataType().catalogString().contains(STEP));
    return new Hint(path, field.dataType(), field.metadata());
  }

  /** The first step of the path. */
  public String step() {
    return path.get(0);
  }

  /** The same hint, as seen from where its first step leads. */
  public Hint rest() {
    return new Hint(path.subList(1, path.size()), type, metadata);
  }

  /** Whether the first step is this name, in any letter case. */
  boolean startsWith(String name) {
    return !path.isEmpty() && Names.key(step()).equals(Names.key(name));
  }

  /** Whether a later step may be a struct's field as well as a part of an array or map. */
  boolean leavesShapeOpen() {
    return path.stream().skip(1).map(Names::key).anyMatch(Set.of(ELEMENT, KEY, VALUE)::contains);
  }

  /** The hinted type within structs, one for each step. */
  DataType nested() {
    return path.isEmpty() ? type : new StructType().add(asField());
  }

  private StructField asField() {
    return new StructField(
        step(), rest().nested(), true, path.size() == 1 ? metadata : Metadata.empty());
  }

  /** The type that the first step leads to, if {@code holder} has such a part. */
  public @Nullable DataType partOf(DataType holder) {
    if (holder instanceof StructType struct) {
      int at = Types.indexOf(struct, step());
      return at < 0 ? null : struct.fields()[at].dataType();
    } else if (holder instanceof MapType map) {
      return startsWith(KEY) ? map.keyType() : startsWith(VALUE) ? map.valueType() : null;
    }
    return holder instanceof ArrayType array && startsWith(ELEMENT) ? array.elementType() : null;
  }

  /** {@code holder} with another type in place of {@link #partOf}. */
  public DataType withPart(DataType holder, DataType part) {
    if (holder instanceof StructType struct) {
      return Types.withField(
          struct, step(), old -> old.copy(old.name(), part, old.nullable(), old.metadata()));
    } else if (holder instanceof MapType map) {
      return startsWith(KEY)
          ? new MapType(part, map.valueType(), map.valueContainsNull())
          : new MapType(map.keyType(), part, map.valueContainsNull());
    }
    return new ArrayType(part, ((ArrayType) holder).containsNull());
  }

  /** A declared type with this hint in it; null if only a file can tell the shape on its path. */
  @Nullable DataType layOver(DataType declared) {
    DataType part = path.isEmpty() ? null : partOf(declared);
    if (part != null && path.size() == 1 && declared instanceof StructType struct) {
      return Types.withField(struct, step(), old -> asField());
    } else if (part != null) {
      DataType hinted = rest().layOver(part);
      return hinted == null ? null : withPart(declared, hinted);
    } else if (leavesShapeOpen()) {
      return null;
    }
    return !path.isEmpty() && declared instanceof StructType struct
        ? struct.add(asField())
        : nested();
  }
}
