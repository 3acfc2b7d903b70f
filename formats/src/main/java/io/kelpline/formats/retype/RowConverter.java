package io.kelpline.formats.retype;

import static com.google.common.base.Preconditions.checkArgument;

import io.kelpline.core.options.Options;
import io.kelpline.formats.DecimalMarks;
import io.kelpline.formats.Format;
import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.json.JsonFragments;
import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.retype.RescuedEntries.Entry;
import io.kelpline.formats.row.RowBuilder;
import io.kelpline.formats.schema.Column;
import io.kelpline.formats.schema.ColumnTree;
import io.kelpline.formats.schema.Kind;
import io.kelpline.formats.schema.Types;
import io.kelpline.formats.value.JsonText;
import io.kelpline.formats.value.Misfit;
import io.kelpline.formats.value.Scalars;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Moves stored rows from one schema to another, and values between columns and rescued data. */
public final class RowConverter {
  /** Gives what a column holds in place of a stored value, which may be null. */
  private interface Move {
    @Nullable Object apply(@Nullable Object value);
  }

  /** Gives a fresh value, or a {@link Misfit}. */
  interface Fit {
    @Nullable Object apply(Object value);
  }

  private final Scalars scalars;
  private final ScalarFits scalarFits;
  private final JsonFragments fragments;

  /** For values that were rescued as ambiguous, perhaps by what only their file showed. */
  private final JsonFragments doubtfulFragments;

  private final int rescuedFrom;
  private final int rescuedTo;
  private final Fit row;

  /** In a table of XML, the field for an element's text. Null in any other. */
  private final @Nullable String valueTag;

  private RescuedEntries rescued = new RescuedEntries(null);

  public RowConverter(Options options, StructType from, StructType to) {
    rescuedFrom = Types.indexOf(from, OwnColumns.RESCUED_DATA);
    rescuedTo = Types.indexOf(to, OwnColumns.RESCUED_DATA);
    checkArgument(rescuedTo >= 0, "The schema lacks %s", OwnColumns.RESCUED_DATA);
    scalars = new Scalars(options);
    scalarFits = new ScalarFits(options, scalars);
    boolean isXml = options.find(FormatOptions.FORMAT).orElse(null) == Format.XML;
    valueTag = isXml ? options.get(FormatOptions.VALUE_TAG) : null;
    ColumnTree tree = ColumnTree.exactly(to);
    fragments = new JsonFragments(tree, scalars);
    doubtfulFragments = new JsonFragments(tree, scalars.distrustingPoint());
    row = struct(tree.root(), from, false);
  }

  public @Nullable Object[] convert(InternalRow stored) {
    boolean hasRescued = rescuedFrom >= 0 && !stored.isNullAt(rescuedFrom);
    rescued = new RescuedEntries(hasRescued ? stored.getUTF8String(rescuedFrom) : null);
    @Nullable Object[] values =
        ((GenericInternalRow) Objects.requireNonNull(row.apply(stored))).values();
    values[rescuedTo] = rescued.finish();
    return values;
  }

  public DecimalMarks marks() {
    return scalarFits.marks();
  }

  /**
   * @param retyped whether the user gave this column, or one that holds it, a type just now
   */
  private Move move(Column column, DataType from, boolean retyped) {
    Fit fit = fit(column, from, retyped);
    boolean recovers = retyped || (Kind.of(from) != Kind.NONE && !isSame(from, column.toType()));
    Column before =
        recovers && (Kind.of(from).isNumber() || Kind.of(from).isTime()) ? standIn(from) : null;
    return value -> {
      Entry entry = recovers && !rescued.isEmpty() ? rescued.find(column.path()) : null;
      if (entry != null && (value == null || isOriginal(entry, value, before))) {
        Object recovered = recover(column, entry);
        if (recovered != null) {
          return recovered;
        }
      }
      return value == null ? null : settle(column, fit.apply(value), value, from);
    };
  }

  private static boolean isSame(DataType one, DataType other) {
    return one.catalogString().equals(other.catalogString());
  }

  private static Column standIn(DataType type) {
    StructField field = DataTypes.createStructField("value", type, true);
    return ColumnTree.exactly(new StructType().add(Types.fixed(field))).root().fields().get(0);
  }

  /** Whether a stored value was read from this entry, as a rounded number is from its digits. */
  private boolean isOriginal(Entry entry, Object value, @Nullable Column before) {
    Object read = before == null ? null : fragments.fit(before, entry.json());
    return value.equals(read instanceof Misfit misfit ? misfit.kept() : read);
  }

  /** The entry's value if the column can hold it, else null. */
  private @Nullable Object recover(Column column, Entry entry) {
    Object value =
        (rescued.wasAmbiguous(entry) ? doubtfulFragments : fragments).fit(column, entry.json());
    if (value instanceof Misfit misfit) {
      if (!misfit.isExact()) {
        return null;
      }
      rescued.settle(entry);
      return misfit.kept();
    } else if (value != null) {
      rescued.remove(entry);
    }
    return value;
  }

  private @Nullable Object settle(
      Column column, @Nullable Object result, Object value, DataType from) {
    if (!(result instanceof Misfit misfit)) {
      return result;
    }
    rescue(column.path(), value, from);
    if (misfit.why() != null) {
      String advice = RowBuilder.explained(column.path(), misfit.why());
      rescued.add(RowBuilder.WHY, JsonText.quote(advice, Limits.NONE));
    }
    return misfit.isExact() ? misfit.kept() : null;
  }

  private void rescue(String path, @Nullable Object value, DataType type) {
    // Its 18 places come from a widening, and were in no file.
    rescued.add(
        path,
        value instanceof Decimal number && type.equals(Types.LONG_WITH_FRACTION)
            ? number.toJavaBigDecimal().stripTrailingZeros().toPlainString()
            : JsonText.of(value, type, Limits.NONE));
  }

  private Fit fit(Column column, DataType from, boolean retyped) {
    Kind kind = column.kind();
    if (from instanceof StructType struct && (kind == Kind.STRUCT || kind == Kind.MAP)) {
      return kind == Kind.STRUCT ? struct(column, struct, retyped) : structToMap(column, struct);
    } else if (from instanceof MapType map && (kind == Kind.STRUCT || kind == Kind.MAP)) {
      return kind == Kind.MAP ? map(column, map, retyped) : mapToStruct(column, map);
    } else if (from instanceof ArrayType array && kind == Kind.ARRAY) {
      return array(column.items(), array.elementType(), retyped);
    } else if (valueTag != null && kind == Kind.ARRAY) {
      return elementsToArray(column.items(), from);
    } else if (valueTag != null && kind == Kind.STRUCT && !Kind.of(from).isNested()) {
      Fit fields = struct(column, Types.struct(List.of(valueTag), List.of(from)), true);
      return value ->
          fields.apply(
              new GenericInternalRow(
                  new Object[] {UTF8String.EMPTY_UTF8.equals(value) ? null : value}));
    } else if (Kind.of(from) == Kind.STRING && kind.isNested()) {
      // A text column holds objects and arrays as JSON.
      return value ->
          Objects.requireNonNullElse(fragments.fit(column, value.toString()), Misfit.PLAIN);
    }
    return scalarFits.fit(column, from, retyped);
  }

  private Fit struct(Column struct, StructType from, boolean retyped) {
    StructField[] had = from.fields();
    StructField[] fields = ((StructType) struct.toType()).fields();
    int[] sources = Types.positionsIn(from, fields);
    Move[] moves = new Move[fields.length];
    for (int i = 0; i < fields.length; i++) {
      StructField was = sources[i] < 0 ? null : had[sources[i]];
      boolean named =
          was != null
              && Types.isFixed(fields[i])
              && !(Types.isFixed(was) && isSame(was.dataType(), fields[i].dataType()));
      DataType type = was == null ? DataTypes.NullType : was.dataType();
      moves[i] = move(struct.fields().get(i), type, retyped || named);
    }
    Set<Integer> moved = new HashSet<>(Arrays.stream(sources).boxed().toList());
    int[] dropped = IntStream.range(0, had.length).filter(i -> !moved.contains(i)).toArray();
    return value -> {
      InternalRow stored = (InternalRow) value;
      @Nullable Object[] values = new Object[moves.length];
      for (int i = 0; i < moves.length; i++) {
        values[i] = moves[i].apply(sources[i] < 0 ? null : field(stored, sources[i], had));
      }
      for (int i : dropped) {
        if (!stored.isNullAt(i)) {
          rescue(struct.pathTo(had[i].name()), field(stored, i, had), had[i].dataType());
        }
      }
      return new GenericInternalRow(values);
    };
  }

  private static @Nullable Object field(InternalRow row, int at, StructField[] fields) {
    return row.isNullAt(at) ? null : row.get(at, fields[at].dataType());
  }

  private static @Nullable Object item(ArrayData array, int at, DataType type) {
    return array.isNullAt(at) ? null : array.get(at, type);
  }

  private Fit array(Column items, DataType from, boolean retyped) {
    Move move = move(items, from, retyped);
    return value -> {
      ArrayData stored = (ArrayData) value;
      @Nullable Object[] values = new Object[stored.numElements()];
      for (int i = 0; i < values.length; i++) {
        items.itemIndex = i;
        values[i] = move.apply(item(stored, i, from));
      }
      return new GenericArrayData(values);
    };
  }

  /** The column has held the first of a repeated XML element, and the others were rescued. */
  private Fit elementsToArray(Column items, DataType from) {
    Move first = move(items, from, true);
    return value -> {
      List<@Nullable Object> values = new ArrayList<>();
      items.itemIndex = 0;
      values.add(first.apply(value));
      while (true) {
        items.itemIndex = values.size();
        Entry repeat = rescued.find(items.path());
        if (repeat == null) {
          return new GenericArrayData(values.toArray());
        }
        values.add(recover(items, repeat));
      }
    };
  }

  private Fit map(Column column, MapType from, boolean retyped) {
    Fit key = fit(column.keys(), from.keyType(), false);
    Move move = move(column.items(), from.valueType(), retyped);
    boolean recovers = retyped || !isSame(from, column.toType());
    return value -> {
      ArrayData keys = ((MapData) value).keyArray();
      ArrayData items = ((MapData) value).valueArray();
      NewMap map = new NewMap(column);
      for (int i = 0; i < keys.numElements(); i++) {
        Object stored = keys.get(i, from.keyType());
        String name = JsonText.plain(stored, from.keyType(), Limits.NONE);
        map.put(name, key.apply(stored), item(items, i, from.valueType()), from.valueType(), move);
      }
      return map.finish(recovers);
    };
  }

  private Fit structToMap(Column column, StructType from) {
    StructField[] fields = from.fields();
    List<Move> moves =
        Arrays.stream(fields).map(field -> move(column.items(), field.dataType(), true)).toList();
    return value -> {
      NewMap map = new NewMap(column);
      for (int i = 0; i < fields.length; i++) {
        Object item = field((InternalRow) value, i, fields);
        if (item != null) {
          String name = fields[i].name();
          Object key = scalars.string(column.keys(), name);
          map.put(name, key, item, fields[i].dataType(), moves.get(i));
        }
      }
      return map.finish(true);
    };
  }

  private Fit mapToStruct(Column struct, MapType from) {
    List<String> names = struct.fields().stream().map(Column::name).toList();
    DataType type = from.valueType();
    Fit fields = struct(struct, Types.struct(names, Collections.nCopies(names.size(), type)), true);
    return value -> {
      ArrayData keys = ((MapData) value).keyArray();
      ArrayData items = ((MapData) value).valueArray();
      @Nullable Object[] values = new Object[names.size()];
      for (int i = 0; i < keys.numElements(); i++) {
        String name = JsonText.plain(keys.get(i, from.keyType()), from.keyType(), Limits.NONE);
        Column column = struct.find(name);
        Object item = item(items, i, type);
        if (column != null && column.storedIn(values) == null) {
          column.store(values, item);
        } else if (item != null) {
          rescue(struct.pathTo(name), item, type);
        }
      }
      return fields.apply(new GenericInternalRow(values));
    };
  }

  /** One map's entries. Those whose keys do not fit are rescued, and may come back. */
  private final class NewMap {
    private final Column column;
    private final Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
    private final List<String> names = new ArrayList<>();

    NewMap(Column column) {
      this.column = column;
    }

    void put(String name, @Nullable Object key, @Nullable Object item, DataType type, Move move) {
      column.items().itemKey = name;
      names.add(name);
      if (isFree(key)) {
        entries.put(key, move.apply(item));
      } else {
        rescue(column.items().path(), item, type);
      }
    }

    private boolean isFree(@Nullable Object key) {
      return key != null && !(key instanceof Misfit) && !entries.containsKey(key);
    }

    MapData finish(boolean recovers) {
      if (recovers && !rescued.isEmpty()) {
        recoverEntries();
      }
      return new ArrayBasedMapData(
          new GenericArrayData(entries.keySet().toArray()),
          new GenericArrayData(entries.values().toArray()));
    }

    private void recoverEntries() {
      String prefix = column.pathTo("");
      Set<String> present = new HashSet<>(names);
      for (Entry entry : rescued.under(prefix)) {
        String name = entry.path().substring(prefix.length());
        Object key = scalars.string(column.keys(), name);
        if (isFree(key) && !liesWithin(present, name)) {
          Object item = recover(column.items(), entry);
          if (item != null) {
            entries.put(key, item);
          }
        }
      }
    }

    /** Whether a path such as {@code u1.score} leads into the value of one of these keys. */
    private static boolean liesWithin(Set<String> keys, String path) {
      return IntStream.range(0, path.length())
          .filter(i -> path.charAt(i) == '.' || path.charAt(i) == '[')
          .anyMatch(i -> keys.contains(path.substring(0, i)));
    }
  }
}
