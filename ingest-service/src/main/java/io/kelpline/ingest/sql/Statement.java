package io.kelpline.ingest.sql;

import io.kelpline.core.UsageException;
import io.kelpline.core.store.Location;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.TableState;
import io.kelpline.tables.catalog.Tables;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

  public boolean mayChangeRowCounts() {
    return change instanceof DeleteFromTable || change instanceof MergeIntoTable;
  }

  /**
   * A query, and a change's subqueries, read this version. A change is made to the newest, and
   * gives the number of rows that it affected.
   */
  public Dataset<Row> run(Location table, TableState version) {
    Tables.rows(spark, table, version).createOrReplaceTempView(TABLE);
    if (change == null) {
      return spark.sql(text);
    }
    LogicalPlan ready = new Subqueries(spark, plan).answeredIn(change);
    return Tables.change(
        table,
        () -> {
          Tables.liveRows(spark, table).createOrReplaceTempView(TABLE);
          return Subqueries.execute(spark, ready);
        });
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
    if (node instanceof UpdateTable update) {
      return refusal(list(update.assignments()));
    }
    if (node instanceof MergeIntoTable merge) {
      return merge.withSchemaEvolution()
          ? Optional.of(ALTERING)
          : Stream.of(merge.matchedActions(), merge.notMatchedBySourceActions())
              .flatMap(actions -> list(actions).stream())
              .flatMap(action -> refusal(action).stream())
              .findFirst();
    }
    return node instanceof AlterTableCommand
        ? Optional.of(ALTERING)
        : Optional.ofNullable(REFUSED.get(node.nodeName()));
  }

  private static Optional<String> refusal(MergeAction action) {
    if (action instanceof UpdateStarAction) {
      return Optional.of(setting(OwnColumns.FILE_PATH) + " Name the columns in place of *.");
    }
    return action instanceof UpdateAction update
        ? refusal(list(update.assignments()))
        : Optional.empty();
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
