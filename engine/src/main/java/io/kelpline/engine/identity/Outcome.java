package io.kelpline.engine.identity;

import io.kelpline.checkpoint.Reason;
import io.kelpline.core.store.VersionGoneException;
import java.io.Serializable;

/** How reading a version ended, for good. */
public sealed interface Outcome extends Serializable {
  /** Its rows, if the plan wanted any, are in data files. */
  record Read(Plan plan, long rows, long rescuedRows, boolean resumable) implements Outcome {}

  record Failed(Reason reason) implements Outcome {}

  record Gone(VersionGoneException.Fate fate) implements Outcome {}
}
