package io.kelpline.tables.iceberg;

import static org.apache.spark.sql.functions.lit;

import com.google.common.base.Throwables;
import io.kelpline.tables.TableState;
import io.kelpline.tables.versioned.Plans;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.iceberg.spark.source.SparkTable;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.AliasIdentifier;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedWith;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** Iceberg tables in a Spark session, through Iceberg's own connector. */
public final class IcebergInSpark {

  private static final String MERGED = "spark.merge-into.num-target-rows-";

  private IcebergInSpark() {}

  public static boolean has(TableState state) {
    return state instanceof IcebergState;
  }

  public static Dataset<Row> rows(SparkSession spark, TableState state) {
    var version = (IcebergState) state;
    return Plans.run(spark, relation(new StatementOperations(version.store(), version.metadata())));
  }

  /**
   * Runs a DELETE, UPDATE or MERGE on the newest version, which it knows by this name.
   *
   * @return the numbers of rows that it affected; empty if another commit got in its way
   */
  public static Optional<Dataset<Row>> tryChange(
      SparkSession spark, TableState state, String name, LogicalPlan statement) {
    var version = (IcebergState) state;
    IcebergRules.requireWritable(version.store().location(), version);
    var table = new StatementOperations(version.store(), version.metadata());
    var unused = table.refresh();
    Plans.run(spark, relation(table)).createOrReplaceTempView(name);
    LogicalPlan change =
        withTarget(
            statement instanceof UnresolvedWith with ? with.child() : statement,
            new SubqueryAlias(AliasIdentifier.apply(name), relation(table)));
    OptionalLong matches = countMatches(spark, change);
    try {
      Plans.run(
          spark, statement instanceof UnresolvedWith ? withFirstChild(statement, change) : change);
    } catch (Exception e) { // Scala throws checked exceptions without declaring them.
      if (Throwables.getCausalChain(e).stream()
          .anyMatch(
              cause ->
                  cause instanceof ValidationException || cause instanceof CommitFailedException)) {
        return Optional.empty();
      }
      throw e;
    }
    return Optional.of(
        matches.isPresent()
            ? spark.range(1).select(lit(matches.getAsLong()).as("num_affected_rows"))
            : countsOfMerge(spark, table.summary()));
  }

  /** Spark changes no rows through a view. */
  private static LogicalPlan withTarget(LogicalPlan plan, LogicalPlan table) {
    return plan.children().isEmpty()
        ? table
        : withFirstChild(plan, withTarget(plan.children().head(), table));
  }

  private static LogicalPlan withFirstChild(LogicalPlan plan, LogicalPlan child) {
    List<LogicalPlan> children = new ArrayList<>(CollectionConverters.asJava(plan.children()));
    children.set(0, child);
    return plan.withNewChildren(CollectionConverters.asScala(children).toVector());
  }

  /** Spark reports the numbers of a MERGE alone. */
  private static OptionalLong countMatches(SparkSession spark, LogicalPlan change) {
    LogicalPlan matching = null;
    if (change instanceof DeleteFromTable delete) {
      matching = new Filter(delete.condition(), delete.table());
    } else if (change instanceof UpdateTable update) {
      matching = new Filter(update.condition().getOrElse(Literal::TrueLiteral), update.table());
    }
    return matching == null
        ? OptionalLong.empty()
        : OptionalLong.of(Plans.run(spark, matching).count());
  }

  private static Dataset<Row> countsOfMerge(SparkSession spark, Map<String, String> summary) {
    Dataset<Row> counts = spark.range(1).toDF();
    List<Column> columns = new ArrayList<>();
    long all = 0;
    for (String kind : List.of("updated", "deleted", "inserted")) {
      // A MERGE that only inserts runs as an append.
      String added =
          kind.equals("inserted")
              ? summary.getOrDefault(SnapshotSummary.ADDED_RECORDS_PROP, "0")
              : "0";
      long count = Long.parseLong(summary.getOrDefault(MERGED + kind, added));
      columns.add(lit(count).as("num_" + kind + "_rows"));
      all += count;
    }
    columns.add(0, lit(all).as("num_affected_rows"));
    return counts.select(columns.toArray(Column[]::new));
  }

  private static LogicalPlan relation(StatementOperations operations) {
    var table = new SparkTable(new RewritingTable(operations));
    return DataSourceV2Relation.create(
        table,
        Option.apply(new OneTable(table)),
        Option.apply(Identifier.of(new String[0], "t")),
        CaseInsensitiveStringMap.empty(),
        Option.empty());
  }

  /** Statements act on the rows that were there when they began, and leave no delete files. */
  private static final class RewritingTable extends BaseTable {

    RewritingTable(TableOperations operations) {
      super(operations, "t", report -> {});
    }

    @Override
    public Map<String, String> properties() {
      Map<String, String> properties = new HashMap<>(super.properties());
      for (String statement : List.of("delete", "update", "merge")) {
        properties.put("write." + statement + ".mode", "copy-on-write");
        properties.put("write." + statement + ".isolation-level", "snapshot");
      }
      return properties;
    }
  }

  /** Spark asks a table's catalog for the functions that partition it, and for the table again. */
  private static final class OneTable extends SparkCatalog {

    private final SparkTable table;

    OneTable(SparkTable table) {
      this.table = table;
    }

    @Override
    public String name() {
      return "kelpline";
    }

    @Override
    public SparkTable loadTable(Identifier name) {
      return table;
    }
  }
}
