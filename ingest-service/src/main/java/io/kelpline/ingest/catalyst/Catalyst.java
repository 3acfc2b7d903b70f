package io.kelpline.ingest.catalyst;

import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.analysis.EliminateSubqueryAliases;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.catalyst.analysis.TableFunctionRegistry$;
import org.apache.spark.sql.catalyst.catalog.InMemoryCatalog;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.expressions.EliminatePipeOperators;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.ColumnPruning;
import org.apache.spark.sql.catalyst.optimizer.InlineCTE;
import org.apache.spark.sql.catalyst.optimizer.OptimizeIn;
import org.apache.spark.sql.catalyst.optimizer.PushDownPredicates;
import org.apache.spark.sql.catalyst.optimizer.ReplaceExpressions;
import org.apache.spark.sql.catalyst.optimizer.RewriteWithExpression;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Spark's parser and analyzer, under settings that no session or task can change. */
final class Catalyst {
  static final String TIME_ZONE = "UTC";

  private static final SQLConf SETTINGS = new SQLConf();

  static {
    SETTINGS.setConfString("spark.sql.session.timeZone", TIME_ZONE);
    SETTINGS.setConfString("spark.sql.ansi.enabled", "true");
    SETTINGS.setConfString("spark.sql.legacy.timeParserPolicy", "CORRECTED");
    SETTINGS.setConfString("spark.sql.legacy.charVarcharAsString", "true");
    // They would turn explode(items) into explode(items.n), whose values no longer count as copies.
    SETTINGS.setConfString("spark.sql.optimizer.nestedSchemaPruning.enabled", "false");
    SETTINGS.setConfString("spark.sql.optimizer.expression.nestedPruning.enabled", "false");
  }

  private static final Analyzer ANALYZER =
      withSettings(
          () ->
              new Analyzer(
                  new SessionCatalog(
                      new InMemoryCatalog(new SparkConf(false), new Configuration(false)),
                      FunctionRegistry$.MODULE$.builtin(),
                      TableFunctionRegistry$.MODULE$.builtin())));

  private Catalyst() {}

  /** Expressions look settings up while they are built, and some while they run. */
  static <T> T withSettings(Supplier<T> work) {
    return SQLConf.withExistingConf(SETTINGS, work::get);
  }

  /** Work that can fail. */
  interface Work<T, E extends Exception> {
    T run() throws E;
  }

  /** As {@link #withSettings}. */
  @SuppressWarnings("ReferenceEquality")
  static <T, E extends Exception> T call(Work<T, E> work) throws E {
    if (SQLConf.get() == SETTINGS) {
      return work.run();
    }
    return withSettings(
        () -> {
          try {
            return work.run();
          } catch (Exception e) {
            // Passes through Scala unwrapped, to this method's caller.
            throw ExceptionUtils.asRuntimeException(e);
          }
        });
  }

  @SuppressWarnings("CheckedExceptionNotThrown") // Scala does not declare it.
  static LogicalPlan parseQuery(String text) throws AnalysisException {
    return withSettings(() -> CatalystSqlParser$.MODULE$.parsePlan(text));
  }

  @SuppressWarnings("CheckedExceptionNotThrown")
  static Expression parseExpression(String text) throws AnalysisException {
    return withSettings(() -> CatalystSqlParser$.MODULE$.parseExpression(text));
  }

  static LogicalPlan relation(StructType schema) {
    return new LocalRelation(
        seq(List.copyOf(list(DataTypeUtils.toAttributes(schema)))),
        seq(List.of()),
        false,
        Option.empty());
  }

  /** A plan whose expressions can be evaluated. Spark's whole optimizer would freeze the time. */
  @SuppressWarnings("CheckedExceptionNotThrown")
  static LogicalPlan analyze(LogicalPlan parsed) throws AnalysisException {
    return withSettings(
        () -> {
          LogicalPlan plan = ANALYZER.execute(parsed);
          ANALYZER.checkAnalysis(plan);
          plan = new InlineCTE(true, false).apply(plan);
          return runnable(plan);
        });
  }

  /** With the names that are unknown still in it, unless another error stops the analysis. */
  static LogicalPlan resolveAsFarAsPossible(LogicalPlan parsed) {
    try {
      return withSettings(() -> ANALYZER.execute(parsed));
    } catch (Exception reportedByAnalyze) {
      return parsed;
    }
  }

  static LogicalPlan runnable(LogicalPlan analyzed) {
    LogicalPlan plan = EliminatePipeOperators.apply(EliminateSubqueryAliases.apply(analyzed));
    // Each pass rewrites one level of functions such as nullif and BETWEEN.
    plan = untilSettled(ReplaceExpressions.apply(plan), RewriteWithExpression::apply);
    // As in Spark, what is filtered out or not selected later is not computed, and cannot fail.
    plan = ColumnPruning.apply(untilSettled(plan, PushDownPredicates::apply));
    return OptimizeIn.apply(plan);
  }

  private static LogicalPlan untilSettled(LogicalPlan start, UnaryOperator<LogicalPlan> rule) {
    LogicalPlan plan = start;
    LogicalPlan before;
    do {
      before = plan;
      plan = rule.apply(before);
    } while (!plan.fastEquals(before));
    return plan;
  }

  /** Spark's words, without the plan and the excerpt that follow them. */
  static String describe(AnalysisException e) {
    String text = e.message().strip().lines().findFirst().orElse("");
    String where =
        e.line().isDefined() && e.startPosition().isDefined()
            ? " (line %s, position %s)".formatted(e.line().get(), e.startPosition().get())
            : "";
    return text.replaceFirst("[.\\s]*(SQLSTATE: \\w+)?$", "") + where;
  }

  /** The quoted name of the column or field that an analysis missed, if that was its error. */
  static @Nullable String unknownName(AnalysisException e) {
    String condition = String.valueOf(e.getCondition());
    if (condition.startsWith("UNRESOLVED_COLUMN")) {
      return e.getMessageParameters().get("objectName");
    }
    return condition.equals("FIELD_NOT_FOUND") ? e.getMessageParameters().get("fieldName") : null;
  }

  static <T> List<T> list(scala.collection.Seq<T> items) {
    return CollectionConverters.asJava(items);
  }

  static <T> Seq<T> seq(List<T> items) {
    return CollectionConverters.asScala(items).toList();
  }
}
