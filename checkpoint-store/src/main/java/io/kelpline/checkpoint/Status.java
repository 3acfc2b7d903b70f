package io.kelpline.checkpoint;

/** What became of one version of a file. */
public enum Status {
  LOADED,
  EMPTY,
  UNCHANGED,
  FAILED,
  HELD,
  SKIPPED,
  SUPERSEDED,
  MISSING
}
