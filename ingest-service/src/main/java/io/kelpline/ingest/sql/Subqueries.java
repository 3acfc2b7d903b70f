package io.kelpline.ingest.sql;

import io.kelpline.core.Outages;
import io.kelpline.core.UsageException;
import io.kelpline.tables.versioned.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Exists;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSubquery;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedWith;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Puts the answers of a change's subqueries in their place, since Delta takes none there. */
final class Subqueries {
  // The whole condition is kept in the commit.
  private static final int MOST_VALUES = 10_000;
  private static final String WAY_OUT =
      "MERGE INTO t USING (SELECT ...) s ON ... WHEN MATCHED THEN DELETE, or UPDATE SET ...";

  private final SparkSession spark;
  private final LogicalPlan statement;

  Subqueries(SparkSession spark, LogicalPlan statement) {
    this.spark = spark;
    this.statement = statement;
  }

  /** The statement, whose DELETE, UPDATE or MERGE this is, without their subqueries. */
  LogicalPlan answeredIn(LogicalPlan change) {
    return underItsWith(change.mapExpressions(this::answered));
  }

  private LogicalPlan underItsWith(LogicalPlan body) {
    return statement instanceof UnresolvedWith with
        ? with.withNewChildren(seq(List.of(body)))
        : body;
  }

  private Expression answered(Expression expression) {
    if (expression instanceof Exists exists) {
      return analyzed(exists.plan()).isEmpty() ? Literal.FalseLiteral() : Literal.TrueLiteral();
    }
    if (expression instanceof ScalarSubquery scalar) {
      Dataset<Row> query = analyzed(scalar.plan());
      List<Expression> values = values(query, 1);
      return values.isEmpty() ? new Literal(null, typeOf(query)) : values.get(0);
    }
    if (expression instanceof InSubquery in) {
      List<Expression> values = values(analyzed(in.query().plan()).distinct(), MOST_VALUES);
      if (in.values().size() > 1) {
        throw notOneColumn();
      }
      return values.isEmpty()
          ? Literal.FalseLiteral()
          : new In(answered(in.values().head()), seq(values));
    }
    return expression.mapChildren(this::answered);
  }

  private Dataset<Row> analyzed(LogicalPlan subquery) {
    try {
      return Plans.run(spark, underItsWith(subquery));
    } catch (Exception e) { // Scala throws checked exceptions without declaring them.
      if (e instanceof AnalysisException mistake) {
        throw new UsageException(
            "A subquery is wrong: %s. Here it cannot use the changed row's columns; for that, write %s"
                .formatted(Outages.describe(new Exception(mistake.getSimpleMessage())), WAY_OUT));
      }
      throw e;
    }
  }

  private static List<Expression> values(Dataset<Row> query, int most) {
    DataType type = typeOf(query);
    List<Expression> values = new ArrayList<>();
    for (InternalRow row : query.limit(most + 1).queryExecution().executedPlan().executeCollect()) {
      values.add(new Literal(row.get(0, type), type));
    }
    if (values.size() > most) {
      throw new UsageException(
          String.format(
              Locale.ROOT,
              "A subquery gives more rows than the %,d that it may give there. Narrow it, or write %s",
              most,
              WAY_OUT));
    }
    return values;
  }

  private static DataType typeOf(Dataset<Row> query) {
    if (query.schema().size() != 1) {
      throw notOneColumn();
    }
    return query.schema().fields()[0].dataType();
  }

  private static UsageException notOneColumn() {
    return new UsageException("A subquery must have one column here. For more, write " + WAY_OUT);
  }

  private static <T> Seq<T> seq(List<T> items) {
    return CollectionConverters.asScala(items).toVector();
  }
}
