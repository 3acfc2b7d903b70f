package io.kelpline.engine.identity;

/** Why a version is looked at. */
public enum Occasion {
  /** An event or a scan reported it. */
  ANNOUNCED,
  /** An operator wants a failed or skipped version read again. */
  RETRY,
  /** An operator wants a loaded version's rows replaced by what it gives now. */
  RELOAD,
  /** It is held, and something may have decided what it is. */
  SETTLE,
  /** An operator wants a path's rows taken out. */
  UNLOAD
}
