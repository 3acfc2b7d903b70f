package io.kelpline.engine.read;

import io.kelpline.core.store.VersionGoneException;

/** How reading a file ended. */
public sealed interface Outcome extends Progress {
  /** Its rows, if the plan wanted any, are in data files. */
  record Read(Plan plan, long rows, long rescuedRows, boolean resumable) implements Outcome {}

  record Failed(String reason) implements Outcome {}

  record Gone(VersionGoneException.Fate fate) implements Outcome {}

  /** The store is up but did not give this file. That says nothing about the file: try again. */
  record Unavailable(String reason) implements Outcome {}
}
