package io.kelpline.source;

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.runtime.AbstractPartialFunction;

/**
 * Takes a source's options out of the plan, once {@link Source} has them. Delta takes any source's
 * {@code schemaLocation} for its own, and refuses one outside the checkpoint. Some are secrets,
 * too.
 */
final class OptionHiding extends Rule<LogicalPlan> {

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.isStreaming() ? plan.resolveOperators(new WithoutOptions()) : plan;
  }

  private static final class WithoutOptions
      extends AbstractPartialFunction<LogicalPlan, LogicalPlan> {
    @Override
    public boolean isDefinedAt(LogicalPlan node) {
      return node instanceof StreamingRelationV2 source && source.table() instanceof SourceTable;
    }

    @Override
    public LogicalPlan apply(LogicalPlan node) {
      var source = (StreamingRelationV2) node;
      return new StreamingRelationV2(
          source.source(),
          source.sourceName(),
          source.table(),
          CaseInsensitiveStringMap.empty(),
          source.output(),
          source.catalog(),
          source.identifier(),
          source.v1Relation());
    }
  }
}
