package io.kelpline.crash;

/** What happens to one name or one job's folder. {@link ScenarioRun} has the steps. */
enum Scenario {
  CORRECTION_REPLACES("corrected file, held, then `retry --as replace`"),
  CORRECTION_APPENDED("corrected file, held, then `retry --as append`"),
  CORRECTION_RELOADED("corrected file, appended, then `reload -o onChange=replace`"),
  TWO_CORRECTIONS_REPLACE("held file overwritten, then `retry --as replace`"),
  TWO_CORRECTIONS_APPENDED("held file overwritten, then `retry --as append`"),
  CORRECTION_MERGES("corrected file, merged by key"),
  EXPORT("cumulative export, sent three times"),
  NAME_REUSED("name used for three days, each once the last has left"),
  MOVE("move by copy and delete"),
  JOB_RERUN("job rerun, then its next day"),
  JOB_CORRECTED("job corrected, held, then `retry --as replace`"),
  UNLOAD("`unload`, then the same bytes again"),
  UNLOAD_AND_RETRY("`unload`, then `retry`"),
  RETYPE("`retype`, there and back"),
  DELETE("`sql DELETE`, then `audit --accept`");

  final String words;

  Scenario(String words) {
    this.words = words;
  }

  /** Its commands are on the whole table and take long, so two of its kind never overlap. */
  boolean isTableWide() {
    return this == RETYPE || this == DELETE;
  }
}
