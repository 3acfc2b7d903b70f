package io.kelpline.formats.schema;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A node of the table's schema: the row itself, a field at any depth, or the items of an array or
 * map. It widens in place, as far as its {@link ColumnTree} allows.
 */
public final class Column {
  // Bounds on what is remembered of the names in files, which can be endless.
  private static final int MAX_SPELLINGS = 256;
  private static final int MAX_SPELLING_LENGTH = 100;

  private final ColumnTree tree;
  private @Nullable Column parent;
  private final StructField field;

  /** Not in the table yet, so free to take any type. */
  private final boolean fresh;

  private final List<Column> fields = new ArrayList<>();
  private final Map<String, Column> byKey = new HashMap<>();
  private final Map<String, Column> bySpelling = new HashMap<>();
  private final Set<String> unknown = new HashSet<>();

  final ColumnHints hints;
  final MapFinder mapFinder;

  private @Nullable Column items;
  private @Nullable Column keys;
  private DataType type = DataTypes.NullType;
  private Kind kind = Kind.NONE;
  private boolean typed;
  private boolean declared;
  private boolean needsAllDigits;

  /** Whether only empty XML elements have shown this column. It is text unless a value follows. */
  private boolean blank;

  private int position = -1;

  /** For the items of an array or map: the index or key being read, for {@link #path}. */
  public int itemIndex;

  public @Nullable String itemKey;

  /** For a field: the object in which it was last seen and its spelling there, to find repeats. */
  public long seenIn;

  public String seenAs = "";

  /** For a struct: numbers its objects, for {@link #seenIn}. */
  public long objectsRead;

  private Column(ColumnTree tree, @Nullable Column parent, StructField field, boolean fresh) {
    this.tree = tree;
    this.parent = parent;
    this.field = field;
    this.fresh = fresh;
    hints = new ColumnHints(tree, this);
    mapFinder = new MapFinder(tree, this);
  }

  /** A column that has, or is given, a complete type. */
  static Column of(ColumnTree tree, @Nullable Column parent, StructField field) {
    Column column = new Column(tree, parent, field, false);
    column.setType(field.dataType());
    column.typed = true;
    if (field.dataType() instanceof StructType struct) {
      for (StructField child : struct.fields()) {
        column.attach(of(tree, column, child));
      }
    } else if (column.kind.isNested()) {
      column.items = of(tree, column, nullable("", itemType(field.dataType())));
    }
    if (Types.isFixed(field)) {
      column.hints.declare(field.dataType());
    }
    return column;
  }

  static StructField nullable(String name, DataType type) {
    return new StructField(name, type, true, Metadata.empty());
  }

  static DataType itemType(DataType type) {
    return type instanceof MapType map ? map.valueType() : ((ArrayType) type).elementType();
  }

  public String name() {
    return field.name();
  }

  public Kind kind() {
    return kind;
  }

  /** The type of a column that is not nested. */
  public DataType type() {
    return type;
  }

  public boolean isFresh() {
    return fresh;
  }

  /** Whether the user gave the type, which then never changes. */
  public boolean isDeclared() {
    return declared;
  }

  void markDeclared() {
    declared = true;
  }

  boolean isTyped() {
    return typed;
  }

  boolean isBlank() {
    return blank;
  }

  boolean needsAllDigits() {
    return needsAllDigits;
  }

  @Nullable Column parent() {
    return parent;
  }

  StructField field() {
    return field;
  }

  public List<Column> fields() {
    return fields;
  }

  /** Among the fields of its struct. */
  public int position() {
    return position;
  }

  public Column items() {
    return Objects.requireNonNull(items);
  }

  /** A column for a map's keys, whose type never changes. */
  public Column keys() {
    if (keys == null) {
      keys = of(tree, this, nullable("", ((MapType) type).keyType()));
      keys.hints.declare(keys.toType());
    }
    return keys;
  }

  /** Stores this field's value. One added since the array was made has no place, nor needs one. */
  public void store(@Nullable Object[] struct, @Nullable Object value) {
    if (position >= 0 && position < struct.length) {
      struct[position] = value;
    }
  }

  public @Nullable Object storedIn(@Nullable Object[] struct) {
    return position >= 0 && position < struct.length ? struct[position] : null;
  }

  /** The field that a file's name stands for. */
  public @Nullable Column find(String name) {
    Column found = bySpelling.get(name);
    if (found == null && !unknown.contains(name)) {
      found = byKey.get(Names.key(tableName(name)));
      if (bySpelling.size() + unknown.size() < fields.size() + MAX_SPELLINGS
          && name.length() <= MAX_SPELLING_LENGTH) {
        if (found == null) {
          unknown.add(name);
        } else {
          bySpelling.put(name, found);
        }
      }
    }
    return found;
  }

  /**
   * The field of that name, else a new one that joins this struct when it first gets a type; null
   * if the table cannot take it.
   */
  public @Nullable Column findOrPropose(String name) {
    Column found = find(name);
    if (found != null
        || skips(name)
        || !(tree.hasRoomIn(this) || awaits(name))
        || name.isEmpty()
        || !Names.isWellFormed(name)) {
      return found;
    }
    Column proposed = new Column(tree, this, nullable(tableName(name), DataTypes.NullType), true);
    hints.passToField(name, proposed);
    return proposed;
  }

  /** Whether this is the row itself, and nothing is wanted of its column of that name. */
  public boolean skips(String name) {
    return parent == null && tree.choice().skips(name);
  }

  /** Whether a field joins in every evolution mode. */
  private boolean awaits(String name) {
    return hints.awaits(name) || tree.awaits(this, name);
  }

  /** The row's column that this one is, or lies in. */
  public Column topLevel() {
    return parent == null || parent.parent == null ? this : parent.topLevel();
  }

  private String tableName(String name) {
    return parent == null ? Names.makeWayFor(name) : name;
  }

  /** Makes a column that has no type yet a struct, array or map, still without content. */
  public void shapeLike(DataType nested) {
    if (!typed || (blank && kind == Kind.NONE)) {
      shape(nested);
    }
  }

  /** Adds a new column to its struct without settling its type. */
  void wantBlank() {
    if (fresh && !typed && kind == Kind.NONE) {
      change(DataTypes.NullType);
      blank = true;
    }
  }

  /** Makes a new column an array of what it has been so far. */
  void nestInArray() {
    Column inner = moveDown("");
    hints.moveTo(inner.hints);
    setType(new ArrayType(DataTypes.NullType, true));
    items = inner;
  }

  /** Makes a new column a struct, whose first field is what it has been so far. */
  void nestInStruct(String name) {
    Column inner = moveDown(name);
    inner.needsAllDigits = nearestField().needsAllDigits;
    setType(new StructType());
    attach(inner);
  }

  private Column moveDown(String name) {
    tree.changing(0);
    Column inner = new Column(tree, this, nullable(name, type), true);
    inner.setType(type);
    inner.typed = typed;
    inner.blank = blank;
    inner.objectsRead = objectsRead;
    blank = false;
    for (Column child : fields) {
      child.parent = inner;
      inner.attach(child);
    }
    forgetFields();
    return inner;
  }

  private void forgetFields() {
    fields.clear();
    byKey.clear();
    bySpelling.clear();
  }

  private void shape(DataType nested) {
    setType(nested);
    if (kind == Kind.STRUCT) {
      items = null;
    } else {
      items = new Column(tree, this, nullable("", DataTypes.NullType), true);
      hints.followWaiting();
    }
  }

  /** Widens this column, as far as it may, to hold values of a type. */
  public void want(DataType wanted) {
    Kind wantedKind = Kind.of(wanted);
    if (wantedKind.isNested() ? Types.leaves(wanted) == 0 : wantedKind == Kind.NONE) {
      return;
    } else if (wanted instanceof MapType map && !Types.isStorable(map.keyType())) {
      want(DataTypes.StringType);
      return;
    } else if (wantedKind.isNested()) {
      shapeLike(wanted);
    }
    boolean mayBeAMap = fresh && tree.findsMaps();
    if (mayBeAMap && kind == Kind.STRUCT && wantedKind == Kind.MAP && !hints.nameAField()) {
      becomeMap();
    }
    boolean takesFields = mayBeAMap && kind == Kind.MAP && wantedKind == Kind.STRUCT;
    if (!takesFields && (kind != wantedKind || !kind.isNested())) {
      change(widenedFor(wanted));
    } else if (wanted instanceof StructType struct) {
      sawObject(struct.size());
      for (StructField child : struct.fields()) {
        Column column = takesFields ? items() : findOrPropose(child.name());
        if (column != null) {
          column.nearestField().needsAllDigits |= child.metadata().contains(TypeView.ALL_DIGITS);
          column.want(child.dataType());
        }
      }
    } else {
      items().want(itemType(wanted));
    }
  }

  /** For a struct: counts an object with so many keys. */
  public void sawObject(int keyCount) {
    mapFinder.sawObject(keyCount);
  }

  void becomeMap() {
    DataType asStruct = toWanted();
    tree.changing(-Types.leaves(asStruct));
    forgetFields();
    mapFinder.forgetCrowding();
    shape(new MapType(DataTypes.StringType, DataTypes.NullType, true));
    want(asStruct);
  }

  /** The type that {@link #want} would give this column for a type that is not nested. */
  public DataType widenedFor(DataType wanted) {
    if (fresh && !declared) {
      DataType common = typed && kind != Kind.NONE ? Types.common(type, wanted) : wanted;
      return nearestField().needsAllDigits && Kind.of(common).isFloating()
          ? Types.LONG_WITH_FRACTION
          : common;
    }
    return declared || !tree.widens() ? type : Types.widen(type, wanted);
  }

  /** Notes an integer that a double would round, so that a new column does not become one. */
  public void needAllDigits() {
    if (fresh) {
      nearestField().needsAllDigits = true;
    }
  }

  /** This column or, for the items of an array or map, the field that holds them. */
  private Column nearestField() {
    return parent == null || parent.kind == Kind.STRUCT ? this : parent.nearestField();
  }

  private void change(DataType wider) {
    if (typed && wider.equals(type)) {
      return;
    }
    tree.changing(typed ? 0 : 1);
    setType(wider);
    blank = false;
    for (Column column = this; !column.typed; ) {
      Column holder = Objects.requireNonNull(column.parent);
      column.typed = true;
      if (holder.kind == Kind.STRUCT) {
        holder.attach(column);
        if (!holder.fresh && !holder.awaits(column.name())) {
          tree.added(column.path());
        }
      }
      if (holder.blank) {
        // It has counted as a column until now.
        holder.blank = false;
        tree.changing(-1);
      }
      column = holder;
    }
  }

  void setType(DataType type) {
    this.type = type;
    this.kind = Kind.of(type);
  }

  void attach(Column child) {
    child.position = fields.size();
    fields.add(child);
    unknown.clear();
    byKey.putIfAbsent(Names.key(child.name()), child);
    if (parent != null || !Names.isOwn(child.name())) {
      bySpelling.put(child.name(), child);
    }
  }

  /** Where the value being read stands in its record, such as {@code items[2].price}. */
  public String path() {
    if (parent == null) {
      return "";
    }
    return switch (parent.kind) {
      case ARRAY -> parent.path() + "[" + itemIndex + "]";
      case MAP -> parent.pathTo(String.valueOf(itemKey));
      default -> parent.pathTo(name());
    };
  }

  /** As a hint names it, such as {@code items.element.price}. */
  public String pathInSql() {
    if (parent == null) {
      return "";
    }
    String step =
        switch (parent.kind) {
          case ARRAY -> "element";
          case MAP -> "value";
          default -> name();
        };
    return Names.dotted(parent.pathInSql(), step);
  }

  public String pathTo(String name) {
    return parent == null ? name : path() + "." + name;
  }

  public DataType toType() {
    return TypeView.STORED.of(this);
  }

  /** The type for {@link #want} in another tree. */
  public DataType toWanted() {
    return TypeView.WANTED.of(this);
  }
}
