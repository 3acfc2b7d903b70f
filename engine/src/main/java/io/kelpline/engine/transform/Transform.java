package io.kelpline.engine.transform;

import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.engine.spec.ShapingOptions;
import io.kelpline.engine.sql.Provenance;
import io.kelpline.engine.sql.QueryException;
import io.kelpline.engine.sql.QueryOutline;
import io.kelpline.engine.sql.RowQuery;
import io.kelpline.engine.sql.SqlCompiler;
import io.kelpline.formats.ColumnChoice;
import io.kelpline.formats.ColumnRetyper;
import io.kelpline.formats.Format;
import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.OwnColumns;
import io.kelpline.formats.Phase;
import io.kelpline.formats.Schemas;
import io.kelpline.tables.TableLayout;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A pipeline's query. With one, the files' columns have a schema of their own, which a table keeps
 * beside the result's, so that one commit changes both. Safe for many threads.
 */
public final class Transform {
  private static final StructType NO_COLUMNS =
      new StructType().add(OwnColumns.RESCUED_DATA, DataTypes.StringType);

  /** All that a {@link Shaping} depends on. */
  private record Key(
      String query, List<Optional<String>> hints, StructType table, Optional<String> stored) {}

  private static final Map<Key, Shaping> SHAPINGS =
      CacheBuilder.newBuilder().maximumSize(1_000).softValues().<Key, Shaping>build().asMap();

  private final String query;
  private final Options options;
  private final QueryOutline outline;

  private Transform(String query, Options options) {
    this.query = query;
    this.options = options;
    try {
      outline = SqlCompiler.installed().outline(query);
    } catch (QueryException e) {
      throw refusal(e);
    }
  }

  /**
   * Empty if the option is not set.
   *
   * @throws UsageException if the query does not parse or does not work row by row
   */
  public static Optional<Transform> of(Options options) {
    return ShapingOptions.transform(options).map(query -> new Transform(query, options));
  }

  private static UsageException refusal(QueryException e) {
    return new UsageException(
        "Option transform cannot be used: %s. Give one SELECT ... FROM source that works row by row: it may choose, rename and compute columns, filter, explode and inline."
            .formatted(e.getMessage()));
  }

  /**
   * The result's columns whose types can be told before any file.
   *
   * @throws UsageException if no file could give a result that a table can hold
   */
  @CanIgnoreReturnValue
  public StructType declaredResult() {
    try {
      return dataColumns(ResultColumns.stored(compile(withHints(NO_COLUMNS)).result()));
    } catch (QueryException.Misfit e) {
      if (compiles(NO_COLUMNS)) {
        throw refusal(new QueryException("with the types of schemaHints, " + e.getMessage()));
      }
      return new StructType();
    } catch (QueryException e) {
      throw refusal(e);
    }
  }

  /** Whether a column of the result is made of declared columns alone. */
  public boolean isDeclared(String column) {
    return under(OwnColumns.SCHEMA, Optional.empty()).hasAllInputOf(column);
  }

  private boolean compiles(StructType source) {
    try {
      var unused = compile(source);
      return true;
    } catch (QueryException e) {
      return false;
    }
  }

  private RowQuery compile(StructType source) throws QueryException {
    return SqlCompiler.installed().query(query, dataColumns(source));
  }

  static StructType dataColumns(StructType schema) {
    return new StructType(
        Stream.of(schema.fields())
            .filter(field -> !Schemas.isOwn(field.name()))
            .toArray(StructField[]::new));
  }

  /** How files are read for a table with this layout. */
  public Shaping under(TableLayout layout) {
    return under(layout.schema(), layout.sourceSchema());
  }

  /** {@code stored} is as {@link TableLayout#sourceSchema} gives it. */
  public Shaping under(StructType table, Optional<String> stored) {
    var hints =
        List.of(options.text(FormatOptions.SCHEMA), options.text(FormatOptions.SCHEMA_HINTS));
    var key = new Key(query, hints, table, stored);
    Shaping known = SHAPINGS.get(key);
    if (known == null) {
      known = shaping(table, stored.map(Transform::parse).orElse(NO_COLUMNS));
      SHAPINGS.put(key, known);
    }
    return known;
  }

  private static StructType parse(String stored) {
    return (StructType) DataType.fromJson(stored);
  }

  private Shaping shaping(StructType table, StructType stored) {
    ColumnChoice choice = choice(table, NO_COLUMNS);
    // An earlier query may have read other columns.
    StructType source =
        withHints(
            new StructType(
                Stream.of(stored.fields())
                    .filter(field -> Schemas.isOwn(field.name()) || !choice.skips(field.name()))
                    .toArray(StructField[]::new)));
    try {
      StructType asInTable = CopiedTypes.laidOver(source, compile(source), table);
      source = compiles(asInTable) ? asInTable : source;
      RowQuery compiled = compile(source);
      return new Shaping(
          source,
          table,
          outline,
          choice(table, compiled.input()),
          ResultPlan.of(compiled, source, outline),
          null);
    } catch (QueryException e) {
      return new Shaping(source, table, outline, choice, null, e.getMessage());
    }
  }

  private ColumnChoice choice(StructType table, StructType input) {
    List<String> read = new ArrayList<>(outline.read());
    if (outline.readsOthers()) {
      // They are no new columns, also where the table is older than its transform.
      Stream.of(dataColumns(table).fieldNames())
          .filter(name -> outline.dropped().stream().noneMatch(name::equalsIgnoreCase))
          .forEach(read::add);
    }
    return new ColumnChoice(
        read,
        outline.dropped(),
        outline.hidden(),
        outline.readsOthers(),
        outline.withholds(),
        input);
  }

  /** No rows are stored under the source's types, so a new hint simply replaces one. */
  private StructType withHints(StructType source) {
    String ddl =
        Schemas.conflicts(source, options).stream()
            .map(conflict -> conflict.column() + " " + conflict.declared().sql())
            .collect(Collectors.joining(", "));
    return Schemas.withDeclared(
        ddl.isEmpty() ? source : ColumnRetyper.retyped(source, ddl), options);
  }

  /**
   * The shaping with the columns that some files want in the source, and those of its result in the
   * table. If the query does not fit such a source, the table stays as it is.
   *
   * @param wanted as readers give them, or the schemas of rows that were shaped earlier. Only those
   *     have the rescued data
   */
  public Shaping widened(Shaping from, Collection<StructType> wanted, Format format, Phase phase) {
    List<StructType> ofSource = new ArrayList<>();
    StructType table = from.table();
    for (StructType schema : wanted) {
      if (schema.getFieldIndex(OwnColumns.RESCUED_DATA).isDefined()) {
        table = TableFit.widened(table, schema);
      } else {
        ofSource.add(schema);
      }
    }
    StructType source =
        Schemas.merge(from.source(), ofSource, options, format, phase, from.choice());
    Optional<String> stored = Optional.of(source.json());
    // Copied columns are read with the table's types, so those have to widen first.
    table = TableFit.widened(table, copiesIn(table, source));
    Shaping shaping = under(table, stored);
    return shaping.compiles() ? under(TableFit.widened(table, shaping.result()), stored) : shaping;
  }

  /** The result's columns that the table has, and that hold something copied from this source. */
  private StructType copiesIn(StructType table, StructType source) {
    StructType copies = new StructType();
    try {
      RowQuery compiled = compile(source);
      for (StructField column : ResultColumns.stored(compiled.result()).fields()) {
        Provenance from = Shaping.provenanceOf(compiled, column.name());
        if (from != null
            && !from.copies().isEmpty()
            && Schemas.column(table, column.name()).isPresent()) {
          copies = copies.add(column);
        }
      }
    } catch (QueryException reportedByTheShaping) {
      return new StructType();
    }
    return copies;
  }

  /**
   * The places where hints have no effect, because the table has another type for what is copied
   * there. They go by the table's names.
   *
   * @param options those that the pipeline runs with
   */
  public static List<Schemas.Conflict> conflicts(
      TableLayout layout, Options options, Options hints) {
    Set<Schemas.Conflict> found =
        new LinkedHashSet<>(Schemas.conflicts(copiedColumns(layout, options), hints));
    Shaping shaping = of(options).map(transform -> transform.under(layout)).orElse(null);
    if (shaping != null && shaping.compiles()) {
      for (Schemas.Conflict conflict : Schemas.conflicts(shaping.source(), hints)) {
        CopiedTypes.inResult(conflict, shaping.plan().query()).ifPresent(found::add);
      }
    }
    return List.copyOf(found);
  }

  /** The table's columns that hold the files' columns of the same name, as they are. */
  public static StructType copiedColumns(TableLayout layout, Options options) {
    StructType all = dataColumns(layout.schema());
    Shaping shaping = of(options).map(transform -> transform.under(layout)).orElse(null);
    return shaping == null
        ? all
        : new StructType(
            Stream.of(all.fields())
                .filter(field -> shaping.copiesByName(field.name()))
                .toArray(StructField[]::new));
  }

  /** The table's columns in which the same file may have other values under other options. */
  public static Set<String> changedColumns(TableLayout layout, Options before, Options after) {
    Set<String> changed = new HashSet<>();
    if (!ShapingOptions.transform(before).equals(ShapingOptions.transform(after))) {
      Set<String> all = Set.of(dataColumns(layout.schema()).fieldNames());
      for (Options options : List.of(before, after)) {
        changed.addAll(Sets.difference(all, Set.of(copiedColumns(layout, options).fieldNames())));
      }
    }
    return changed;
  }
}
