package io.kelpline.formats.schema;

import io.kelpline.columns.RowBatch;
import io.kelpline.formats.ColumnChoice;
import io.kelpline.formats.Format;
import io.kelpline.formats.FormatOptions.Evolution;
import io.kelpline.formats.Phase;
import io.kelpline.formats.Schemas;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The table's schema while it grows. Readers and {@link Schemas#merge} both widen through it, so a
 * merge grants whatever a single file asks for.
 */
public final class ColumnTree {
  private static final int FIRST_LOOK_FOR_MAPS = 32;

  private final Column root;
  private final SchemaRules rules;
  private final boolean frozen;
  private final boolean first;
  private final List<String> added = new ArrayList<>();
  private Runnable beforeChange = () -> {};
  private @Nullable RowBatch batch;
  private int leaves;
  private boolean changed;
  private boolean findsMaps;
  private long records;

  /** Counted when the room runs out, after which those structs cannot grow. Negative before. */
  private int crowdingLeaves = -1;

  private ColumnTree(StructType table, SchemaRules rules, Phase phase, boolean frozen) {
    this.rules = rules;
    this.frozen = frozen;
    first = phase == Phase.FIRST_BATCH && rules.schema().isEmpty();
    leaves = Types.leaves(Types.withoutOwnColumns(table));
    root = Column.of(this, null, Column.nullable("", table));
    root.hints.declare(rules.declared());
    rules.open().forEach(root.hints::follow);
  }

  public static ColumnTree growing(StructType table, SchemaRules rules, Phase phase) {
    return new ColumnTree(table, rules, phase, false);
  }

  public static ColumnTree frozen(StructType table, SchemaRules rules, Phase phase) {
    return new ColumnTree(table, rules, phase, true);
  }

  /** A tree that takes no new field and no other type, whatever the options say. */
  public static ColumnTree exactly(StructType table) {
    StructType none = new StructType();
    return frozen(
        table,
        new SchemaRules(none, none, List.of(), Evolution.RESCUE, 0, ColumnChoice.ALL),
        Phase.LATER);
  }

  public Column root() {
    return root;
  }

  public StructType toSchema() {
    return (StructType) root.toType();
  }

  /** For rows that fit the columns as they are, file after file. Null once those have changed. */
  public @Nullable RowBatch batch() {
    if (batch == null && !changed) {
      batch = new RowBatch(toSchema().asNullable());
    }
    return changed ? null : batch;
  }

  public ColumnChoice choice() {
    return rules.choice();
  }

  /** Whether a query names this new field, or the new column that holds it. */
  boolean awaits(Column struct, String name) {
    if (frozen) {
      return false;
    }
    if (struct.parent() == null) {
      return choice().expects(name);
    }
    return choice().expects(struct.topLevel().name())
        && (struct.isFresh()
            ? leaves < rules.maxColumns()
            : fieldOf(inQuery(struct), name) != null);
  }

  private @Nullable DataType inQuery(Column column) {
    Column parent = column.parent();
    if (parent == null) {
      return choice().input();
    }
    DataType holder = inQuery(parent);
    return holder instanceof ArrayType || holder instanceof MapType
        ? Column.itemType(holder)
        : fieldOf(holder, column.name());
  }

  private static @Nullable DataType fieldOf(@Nullable DataType holder, String name) {
    if (!(holder instanceof StructType struct)) {
      return null;
    }
    int at = Types.indexOf(struct, name);
    return at < 0 ? null : struct.fields()[at].dataType();
  }

  public boolean isFrozen() {
    return frozen;
  }

  public boolean hasChanged() {
    return changed;
  }

  /** Whether columns can be added now but never again, so that a sample will not do. */
  public boolean isLastChance() {
    return first && rules.evolution() != Evolution.ADD_NEW_COLUMNS;
  }

  /** The new fields that the evolution mode fails a file for. */
  public List<String> forbidden() {
    return forbidsNewColumns() ? added : List.of();
  }

  boolean forbidsNewColumns() {
    return !first && rules.evolution() == Evolution.FAIL_ON_NEW_COLUMNS;
  }

  /** Whether a struct takes in a new field, if only to name it as {@link #forbidden}. */
  boolean hasRoomIn(Column struct) {
    boolean belowTwice = leaves < 2L * rules.maxColumns();
    if (forbidsNewColumns()) {
      return belowTwice || added.isEmpty();
    }
    return widens() && (leaves < rules.maxColumns() || (belowTwice && isCrowdedOut(struct)));
  }

  /** Whether there would be room but for other structs that grow without end. */
  private boolean isCrowdedOut(Column struct) {
    if (crowdingLeaves < 0) {
      crowdingLeaves = root.mapFinder.crowdingLeaves();
    }
    return leaves - crowdingLeaves < rules.maxColumns() && !struct.mapFinder.crowds();
  }

  DataKeys keysOf(Column struct) {
    return new DataKeys(struct, rules.maxColumns());
  }

  /** For a format whose objects do not say whether they are structs or maps. */
  public ColumnTree findingMaps(Format format) {
    findsMaps = format == Format.JSON;
    return this;
  }

  boolean findsMaps() {
    return findsMaps;
  }

  /** Looks for maps ever more seldom, so that their keys do not take up the room meanwhile. */
  public void afterRecord() {
    if (++records >= FIRST_LOOK_FOR_MAPS && Long.bitCount(records) == 1) {
      findMaps();
    }
  }

  /** Makes a map of each new struct whose keys are data. Not while a record is being read. */
  public void findMaps() {
    if (findsMaps && changed) {
      Runnable recordCheck = beforeChange;
      beforeChange = () -> {};
      root.mapFinder.findMaps();
      beforeChange = recordCheck;
    }
  }

  boolean widens() {
    return !frozen && (first || rules.evolution() != Evolution.RESCUE);
  }

  /** Sets a check that runs before each change, and prevents it by throwing. */
  public void beforeChange(Runnable check) {
    beforeChange = check;
  }

  void changing(int newLeaves) {
    beforeChange.run();
    leaves += newLeaves;
    if (newLeaves < 0) {
      crowdingLeaves = -1;
    }
    changed = true;
  }

  void added(String path) {
    added.add(path);
  }
}
