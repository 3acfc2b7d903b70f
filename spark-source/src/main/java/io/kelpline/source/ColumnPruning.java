package io.kelpline.source;

import static java.util.Objects.requireNonNull;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.SparkDataStream;
import org.apache.spark.sql.execution.datasources.v2.StreamingDataSourceV2ScanRelation;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Tells a stream which columns a batch uses, as Spark 4.1 does for no streaming source of this
 * kind. All scans of one stream get the same columns, since Spark takes them for equal, and would
 * reuse the shuffle of one for another.
 */
final class ColumnPruning extends Rule<LogicalPlan> {

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    Map<SparkDataStream, BitSet> used = new HashMap<>();
    if (plan.isStreaming()) {
      collect(plan, plan.outputSet(), used);
    }
    return used.isEmpty() ? plan : prune(plan, used);
  }

  private static void collect(
      LogicalPlan node, AttributeSet needed, Map<SparkDataStream, BitSet> used) {
    if (node instanceof StreamingDataSourceV2ScanRelation scan && wholeEnd(scan) != null) {
      BitSet columns = used.computeIfAbsent(scan.stream(), stream -> new BitSet());
      for (int i = 0; i < scan.output().size(); i++) {
        if (needed.contains(scan.output().apply(i))) {
          columns.set(i);
        }
      }
    }
    for (LogicalPlan child : CollectionConverters.asJava(node.children())) {
      AttributeSet ofChild = child.outputSet();
      if (node instanceof Project) {
        ofChild = node.references();
      } else if (node instanceof Filter) {
        ofChild = needed.$plus$plus(node.references());
      }
      collect(child, ofChild, used);
    }
  }

  private static LogicalPlan prune(LogicalPlan node, Map<SparkDataStream, BitSet> used) {
    if (!(node instanceof StreamingDataSourceV2ScanRelation scan)) {
      return node.mapChildren(child -> prune(child, used));
    }
    StageOffset end = wholeEnd(scan);
    if (end == null) {
      return scan;
    }
    BitSet columns = requireNonNull(used.get(scan.stream()));
    List<AttributeReference> output =
        columns.stream().mapToObj(i -> scan.output().apply(i)).toList();
    StructType read = new StructType();
    for (AttributeReference column : output) {
      read = read.add(column.name(), column.dataType(), column.nullable());
    }
    return new StreamingDataSourceV2ScanRelation(
        scan.relation(),
        new SourceScan(((SourceScan) scan.scan()).source(), read),
        CollectionConverters.asScala(output).toVector(),
        scan.stream(),
        scan.startOffset(),
        Option.<Offset>apply(end.reading(columns)));
  }

  /** Null unless it is a batch of Kelpline's that has yet to be pruned. */
  private static @Nullable StageOffset wholeEnd(StreamingDataSourceV2ScanRelation scan) {
    return scan.endOffset().isDefined()
            && scan.endOffset().get() instanceof StageOffset end
            && end.columns == null
        ? end
        : null;
  }
}
