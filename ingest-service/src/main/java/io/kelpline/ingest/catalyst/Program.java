package io.kelpline.ingest.catalyst;

import static io.kelpline.ingest.catalyst.Catalyst.list;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.kelpline.engine.sql.Provenance;
import io.kelpline.engine.sql.QueryException;
import io.kelpline.engine.sql.SourcePath;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExplodeBase;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Inline;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LateralJoin;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** An analyzed plan as {@link Step}s. It never changes once made, so threads can share it. */
final class Program {

  private final StructType input;
  private final Set<SourcePath> deciding = new HashSet<>();
  private final Set<SourcePath> exploded = new HashSet<>();
  private final BitSet slotsLookedAt = new BitSet();
  private final boolean givesOneRowAtMost;
  private final List<Scope.Value> result;
  private final byte[] serializedSteps;
  private int slots;

  Program(LogicalPlan plan, StructType input) throws QueryException {
    this.input = input;
    slots = Frame.FIRST_COLUMN + input.size();
    var steps = new ArrayList<Step>();
    var scope = new Scope();
    add(plan, scope, steps);
    result = list(plan.output()).stream().map(scope::get).toList();
    serializedSteps = SerializationUtils.serialize(steps);
    givesOneRowAtMost =
        steps.stream().allMatch(step -> step instanceof Step.Compute || step instanceof Step.Keep);
  }

  List<Scope.Value> result() {
    return result;
  }

  Set<SourcePath> deciding() {
    return deciding;
  }

  Set<SourcePath> exploded() {
    return exploded;
  }

  BitSet slotsLookedAt() {
    return slotsLookedAt;
  }

  boolean givesOneRowAtMost() {
    return givesOneRowAtMost;
  }

  Frame newFrame() {
    return new Frame(slots);
  }

  /** Expressions keep buffers and caches, so each run gets a deep copy, as Spark's tasks do. */
  Step.Action start(Frame frame, Step.Action forEachResult) {
    return Catalyst.withSettings(
        () -> Step.chain(SerializationUtils.deserialize(serializedSteps), forEachResult, frame));
  }

  private void add(LogicalPlan plan, Scope scope, List<Step> steps) throws QueryException {
    if (plan instanceof Union union) {
      addUnion(union, scope, steps);
      return;
    }
    for (LogicalPlan child : list(plan.children())) {
      add(child, scope, steps);
    }
    if (plan instanceof LocalRelation source) {
      for (int i = 0; i < input.size(); i++) {
        var provenance = Provenance.copyOf(SourcePath.of(input.apply(i).name()));
        scope.put(source.output().apply(i), new Scope.Value(Frame.FIRST_COLUMN + i, provenance));
      }
    } else if (plan instanceof Project project) {
      addProject(project, scope, steps);
    } else if (plan instanceof Filter filter) {
      addFilter(filter.condition(), scope, steps);
    } else if (plan instanceof Generate generate) {
      addGenerate(generate, scope, steps);
    } else if (plan instanceof Expand expand) {
      List<Alternative> rows = new ArrayList<>();
      for (var values : list(expand.projections())) {
        rows.add(new Alternative(new ArrayList<>(), scope, list(values)));
      }
      addBranches(rows, list(expand.output()), scope, steps);
    } else if (plan instanceof LateralJoin join) {
      add(Catalyst.runnable(join.right().plan()), scope, steps);
      if (join.condition().isDefined()) {
        addFilter(join.condition().get(), scope, steps);
      }
    } else if (!(plan instanceof OneRowRelation)) {
      throw RowByRow.refusal(plan);
    }
  }

  private Formula bind(Expression expression, Scope scope) throws QueryException {
    Formula formula = scope.bind(expression);
    for (Expression node : Trees.nodes(formula.expression()).toList()) {
      if (node instanceof BoundReference slot) {
        slotsLookedAt.set(slot.ordinal());
      }
    }
    return formula;
  }

  private void addProject(Project project, Scope scope, List<Step> steps) throws QueryException {
    List<Formula> formulas = new ArrayList<>();
    List<Integer> targets = new ArrayList<>();
    for (NamedExpression column : list(project.projectList())) {
      Expression expression = (Expression) column;
      Scope.Value value = scope.named(expression);
      if (value == null) {
        value = new Scope.Value(slots++, scope.provenance(expression));
        formulas.add(bind(expression, scope));
        targets.add(value.slot());
      }
      scope.put(column.toAttribute(), value);
    }
    if (!formulas.isEmpty()) {
      steps.add(new Step.Compute(formulas, targets));
    }
  }

  private void addFilter(Expression condition, Scope scope, List<Step> steps)
      throws QueryException {
    if (condition instanceof And both) {
      // As in Spark's filter, a left side that is null guards the right one too.
      addFilter(both.left(), scope, steps);
      addFilter(both.right(), scope, steps);
      return;
    }
    deciding.addAll(scope.provenance(condition).reads());
    steps.add(new Step.Keep(bind(condition, scope)));
  }

  private void addGenerate(Generate generate, Scope scope, List<Step> steps) throws QueryException {
    Expression generator = (Expression) generate.generator();
    int indexSlot = slots++;
    steps.add(new Step.Generate(bind(generator, scope), indexSlot, generate.outer()));
    Provenance all = scope.provenance(generator);
    Provenance item = all;
    SourcePath array = copiedArray(generator, scope);
    if (array == null) {
      deciding.addAll(all.reads());
    } else {
      exploded.add(array);
      item = Provenance.copyOf(array.then(new SourcePath.Item(indexSlot)));
    }
    List<Attribute> columns = list(generate.generatorOutput());
    for (int i = 0; i < columns.size(); i++) {
      Provenance provenance = item;
      if (generator instanceof Inline inline) {
        provenance = Scope.field(item, inline.elementSchema().apply(i).name());
      } else if (i == 0 && generator instanceof ExplodeBase explode && explode.position()) {
        provenance = new Provenance(Map.of(), Set.of(), all.varies());
      }
      scope.put(columns.get(i), new Scope.Value(slots++, provenance));
    }
  }

  /** The input's array whose items a generator gives as they are, if it does. */
  private static @Nullable SourcePath copiedArray(Expression generator, Scope scope) {
    if (!(generator instanceof Inline || generator instanceof ExplodeBase)) {
      return null;
    }
    Expression array = generator.children().head();
    return array.dataType() instanceof ArrayType
        ? scope.provenance(array).copies().get(List.<String>of())
        : null;
  }

  /** One way to a row: the steps that lead there, and the row's values after them. */
  private record Alternative(List<Step> steps, Scope scope, List<? extends Expression> values) {}

  private void addUnion(Union union, Scope scope, List<Step> steps) throws QueryException {
    List<Alternative> alternatives = new ArrayList<>();
    for (LogicalPlan child : list(union.children())) {
      var alternative = new Alternative(new ArrayList<>(), scope.copy(), list(child.output()));
      add(child, alternative.scope(), alternative.steps());
      alternatives.add(alternative);
    }
    addBranches(alternatives, list(union.output()), scope, steps);
  }

  private void addBranches(
      List<Alternative> alternatives, List<Attribute> columns, Scope scope, List<Step> steps)
      throws QueryException {
    List<Integer> targets = new ArrayList<>();
    columns.forEach(column -> targets.add(slots++));
    List<List<Step>> branches = new ArrayList<>();
    List<Provenance> provenances = new ArrayList<>();
    for (Alternative alternative : alternatives) {
      List<Formula> formulas = new ArrayList<>();
      for (int i = 0; i < columns.size(); i++) {
        Expression value = alternative.values().get(i);
        formulas.add(bind(value, alternative.scope()));
        Provenance provenance = alternative.scope().provenance(value);
        if (branches.isEmpty()) {
          provenances.add(provenance);
        } else {
          provenances.set(i, either(provenances.get(i), provenance));
        }
      }
      alternative.steps().add(new Step.Compute(formulas, targets));
      branches.add(alternative.steps());
    }
    for (int i = 0; i < columns.size(); i++) {
      scope.put(columns.get(i), new Scope.Value(targets.get(i), provenances.get(i)));
    }
    steps.add(new Step.Branch(branches));
  }

  private static Provenance either(Provenance one, Provenance other) {
    return new Provenance(
        Maps.difference(one.copies(), other.copies()).entriesInCommon(),
        Set.copyOf(Sets.union(one.reads(), other.reads())),
        one.varies() || other.varies());
  }
}
