package io.kelpline.engine.read;

import io.kelpline.engine.identity.Load;
import io.kelpline.engine.identity.Outcome;
import io.kelpline.engine.identity.Plan;
import org.jspecify.annotations.Nullable;

/** The driver's say on a plan that a task has made, before its rows or its columns count. */
public interface Screen {
  Screen NONE = (load, plan) -> null;

  /** An outcome without rows to take the plan's place, or null. It may be asked again. */
  @Nullable Outcome overrule(Load load, Plan plan);
}
