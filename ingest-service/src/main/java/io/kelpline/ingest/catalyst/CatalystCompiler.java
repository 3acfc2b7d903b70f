package io.kelpline.ingest.catalyst;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.kelpline.core.UsageException;
import io.kelpline.engine.sql.QueryException;
import io.kelpline.engine.sql.QueryOutline;
import io.kelpline.engine.sql.RowCondition;
import io.kelpline.engine.sql.RowQuery;
import io.kelpline.engine.sql.SqlCompiler;
import java.util.concurrent.ExecutionException;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Spark's own parser, analyzer and expressions, without a session. */
public final class CatalystCompiler implements SqlCompiler {
  // One process may host hundreds of pipelines, each with a present schema and a draft.
  private static final int MOST_KEPT = 1_000;

  private record Key(String sql, StructType schema) {}

  private final Cache<Key, Program> conditions = newCache();
  private final Cache<String, QueryOutline> outlines = newCache();
  private final Cache<Key, RowQuery> queries = newCache();

  private static <K, T> Cache<K, T> newCache() {
    return CacheBuilder.newBuilder().maximumSize(MOST_KEPT).softValues().build();
  }

  @Override
  public QueryOutline outline(String query) throws QueryException {
    return cached(outlines, query, () -> Outlines.of(new ParsedQuery(query)));
  }

  @Override
  public RowQuery query(String query, StructType source) throws QueryException {
    return cached(
        queries, new Key(query, source), () -> new CompiledQuery(new ParsedQuery(query), source));
  }

  @Override
  public void checkCondition(String option, String condition) {
    try {
      var unused = parseCondition(condition);
    } catch (QueryException e) {
      throw new UsageException(
          "Option %s cannot be used: %s. Give a condition on one row's columns, such as op = 'D'."
              .formatted(option, e.getMessage()));
    }
  }

  private static Expression parseCondition(String text) throws QueryException {
    try {
      Expression condition = Lambdas.withColumns(Catalyst.parseExpression(text));
      RowByRow.checkCondition(condition, text);
      return condition;
    } catch (AnalysisException e) {
      throw new QueryException("it does not parse: " + Catalyst.describe(e));
    }
  }

  @Override
  public RowCondition condition(String condition, StructType schema) throws QueryException {
    Program program =
        cached(conditions, new Key(condition, schema), () -> compileCondition(condition, schema));
    return new RunningCondition(program, schema.size());
  }

  private static Program compileCondition(String text, StructType schema) throws QueryException {
    try {
      var plan = new Filter(parseCondition(text), Catalyst.relation(schema));
      return new Program(Catalyst.analyze(plan), schema);
    } catch (AnalysisException e) {
      String column = Catalyst.unknownName(e);
      throw column != null
          ? new QueryException.UnknownColumn(column.replace("`", ""))
          : new QueryException(Catalyst.describe(e));
    }
  }

  private static <K, T> T cached(Cache<K, T> cache, K key, Catalyst.Work<T, QueryException> compile)
      throws QueryException {
    try {
      return cache.get(key, () -> Catalyst.call(compile));
    } catch (ExecutionException | UncheckedExecutionException e) {
      Throwable cause = Throwables.getCausalChain(e).get(1);
      Throwables.throwIfInstanceOf(cause, QueryException.class);
      Throwables.throwIfUnchecked(cause);
      throw new IllegalStateException(cause);
    }
  }

  private static final class RunningCondition implements RowCondition {
    private final Frame frame;
    private final int columns;
    private final Catalyst.Work<Boolean, QueryException> test;
    private boolean met;

    RunningCondition(Program program, int columns) {
      this.columns = columns;
      frame = program.newFrame();
      Step.Action steps = program.start(frame, () -> met = true);
      test =
          () -> {
            met = false;
            steps.run();
            return met;
          };
    }

    @Override
    public boolean test(@Nullable Object[] row) throws QueryException {
      System.arraycopy(row, 0, frame.slots, Frame.FIRST_COLUMN, columns);
      return Catalyst.call(test);
    }
  }
}
