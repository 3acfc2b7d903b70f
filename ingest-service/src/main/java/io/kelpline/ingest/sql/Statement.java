package io.kelpline.ingest.sql;

import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.core.UsageException;
import io.kelpline.core.store.Location;
import io.kelpline.engine.commit.EditedColumns;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableState;
import io.kelpline.tables.catalog.TablesInSpark;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.AlterTableCommand;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeAction;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.UpdateAction;
import org.apache.spark.sql.catalyst.plans.logical.UpdateStarAction;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.jspecify.annotations.Nullable;
import scala.collection.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** A user's SQL, in which the table is {@code t}: a query, or a change of its rows. */
public final class Statement {
  private static final String TABLE = "t";
  private static final String KEEPS_THE_LEDGER =
      "would leave the ledger counting rows that the table no longer has. ";
  private static final String REPLACING =
      KEEPS_THE_LEDGER + "Use DELETE or UPDATE, `kelpline unload` or `kelpline reload`.";
  private static final String INSERTING =
      "would write rows that come from no file. Put a file into SOURCE; to change rows, use DELETE, UPDATE or MERGE.";
  private static final String ALTERING =
      "is not how this table's columns and properties change. Use `kelpline retype` for a type, schemaHints for a new column, and tableRetention for the history's length.";

  /** Why not, by the name of the parser's node: the table format has some of its own. */
  private static final Map<String, String> REFUSED =
      Map.of(
          "RestoreTableStatement", KEEPS_THE_LEDGER + "Take files out with `kelpline unload`.",
          "DropTable",
              "would leave the checkpoint without its table. Stop the pipeline, and delete both folders.",
          "TruncateTable", KEEPS_THE_LEDGER + "Use `kelpline unload --path '*'`.",
          "ReplaceTable", REPLACING,
          "ReplaceTableAsSelect", REPLACING,
          "OverwriteByExpression", REPLACING,
          "InsertIntoStatement", INSERTING);

  private final SparkSession spark;
  private final String text;
  private final LogicalPlan plan;
  private final @Nullable LogicalPlan change;

  /** Refuses a statement on {@code t} that would part the table from its ledger. */
  public Statement(SparkSession spark, String text) throws ParseException {
    this.spark = spark;
    this.text = text;
    plan = spark.sessionState().sqlParser().parsePlan(text);
    List<LogicalPlan> onTable = nodes(plan).filter(Statement::targetsTable).toList();
    for (LogicalPlan node : onTable) {
      Optional<String> refusal = refusal(node);
      if (refusal.isPresent()) {
        throw new UsageException("That statement " + refusal.get());
      }
    }
    change = onTable.stream().filter(Statement::changesRows).findFirst().orElse(null);
  }

  /** The top-level columns of a table that it may give other values. */
  private static Set<String> columnsSet(LogicalPlan change, TableLayout layout) {
    Set<String> named = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (Assignment assignment : assignments(change)) {
      if (assignment.key() instanceof UnresolvedAttribute key) {
        named.addAll(list(key.nameParts()));
      }
    }
    return Stream.of(layout.schema().fieldNames())
        .filter(name -> named.contains(name) || named.contains(layout.physicalName(name)))
        .collect(Collectors.toSet());
  }

  public boolean mayChangeRowCounts() {
    return change instanceof DeleteFromTable || change instanceof MergeIntoTable;
  }

  /**
   * A query, and a change's subqueries, read this version. A change is made to the newest, and
   * gives the number of rows that it affected.
   */
  public Dataset<Row> run(Location table, TableState version, CheckpointStorage checkpoint)
      throws IOException {
    TablesInSpark.rowsToQuery(spark, table, version).createOrReplaceTempView(TABLE);
    if (change == null) {
      return spark.sql(text);
    }
    LogicalPlan ready = new Subqueries(spark, plan).answeredIn(change);
    Set<String> edited = columnsSet(change, version.layout());
    EditedColumns.note(checkpoint, edited);
    Dataset<Row> affected = TablesInSpark.change(spark, table, version, TABLE, ready);
    EditedColumns.note(checkpoint, edited);
    return affected;
  }

  private static Stream<LogicalPlan> nodes(LogicalPlan plan) {
    return Stream.concat(Stream.of(plan), list(plan.children()).stream().flatMap(Statement::nodes));
  }

  private static boolean changesRows(LogicalPlan node) {
    return node instanceof DeleteFromTable
        || node instanceof UpdateTable
        || node instanceof MergeIntoTable;
  }

  /** A command's first field is what it acts on, and a table's first field is its name. */
  private static boolean targetsTable(LogicalPlan node) {
    if (node instanceof SubqueryAlias alias) {
      return targetsTable(alias.child());
    }
    Object first = node.productArity() == 0 ? null : node.productElement(0);
    if (first instanceof LogicalPlan target) {
      return targetsTable(target);
    }
    return first instanceof Seq<?> name
        && name.size() == 1
        && name.head() instanceof String only
        && only.equalsIgnoreCase(TABLE);
  }

  private static Optional<String> refusal(LogicalPlan node) {
    if (node instanceof AlterTableCommand
        || (node instanceof MergeIntoTable merge && merge.withSchemaEvolution())) {
      return Optional.of(ALTERING);
    }
    if (actionsOnRows(node).anyMatch(UpdateStarAction.class::isInstance)) {
      return Optional.of(setting(OwnColumns.FILE_PATH) + " Name the columns in place of *.");
    }
    return refusal(assignments(node)).or(() -> Optional.ofNullable(REFUSED.get(node.nodeName())));
  }

  /** What a MERGE does to rows that the table has. */
  private static Stream<MergeAction> actionsOnRows(LogicalPlan node) {
    return node instanceof MergeIntoTable merge
        ? Stream.of(merge.matchedActions(), merge.notMatchedBySourceActions())
            .flatMap(actions -> list(actions).stream())
        : Stream.empty();
  }

  private static List<Assignment> assignments(LogicalPlan node) {
    return node instanceof UpdateTable update
        ? list(update.assignments())
        : actionsOnRows(node)
            .flatMap(
                action ->
                    action instanceof UpdateAction update
                        ? list(update.assignments()).stream()
                        : Stream.<Assignment>empty())
            .toList();
  }

  private static Optional<String> refusal(List<Assignment> assignments) {
    return Stream.of(OwnColumns.FILE_PATH, OwnColumns.FILE_VERSION)
        .filter(own -> assignments.stream().anyMatch(assignment -> sets(assignment, own)))
        .findFirst()
        .map(own -> setting(own) + " Leave that column as it is.");
  }

  private static boolean sets(Assignment assignment, String column) {
    return assignment.key() instanceof UnresolvedAttribute key
        && key.nameParts().last().equalsIgnoreCase(column);
  }

  private static String setting(String column) {
    return "sets %s, by which Kelpline finds a file's rows.".formatted(column);
  }

  private static <T> List<T> list(Seq<T> items) {
    return CollectionConverters.asJava(items);
  }
}
