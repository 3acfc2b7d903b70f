package io.kelpline.crash;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A moment in a driver's work: a site, reached by a thread that is busy with a certain thing. */
enum Step {
  AFTER_DATA_FILES("after the data files", Activity.COMMITTING_ROWS, Site.JOURNAL_WRITE),
  AFTER_JOURNAL("after the journal record", Activity.COMMITTING_ROWS, Site.TABLE_COMMIT),
  AFTER_CHECKS(
      "after the checks of an Iceberg version", Activity.COMMITTING_ROWS, Site.VERSION_CREATE),
  BEFORE_HINT(
      "after an Iceberg version, before its hint", Activity.COMMITTING_ROWS, Site.HINT_WRITE),
  AFTER_NOTE(
      "after a commit's note, before the catalog gets it",
      Activity.COMMITTING_ROWS,
      Site.CATALOG_REQUEST),
  AFTER_COMMIT("after the table commit", Activity.COMMITTING_ROWS, Site.LEDGER_APPLY),
  AFTER_APPLY("after the ledger apply", Activity.COMMITTING_ROWS, Site.COMMIT_DONE),
  BEFORE_CLEANING("after a file's commit, before it is cleaned away", null, Site.CLEAN_FILE),
  IN_LARGE_FILE(
      "in a large file, while others commit", Activity.READING_LARGE_FILE, Site.PARSE_DONE),
  IN_SNAPSHOT("in a snapshot upload", null, Site.MANIFEST_WRITE),
  BEFORE_CLAIM("in the epoch claim, before its commit", null, Site.CLAIM_COMMIT),
  AFTER_CLAIM("in the epoch claim, after its commit", null, Site.LEDGER_OPEN),
  BEFORE_KEEPING("before a held file's bytes are kept", null, Site.KEEP_BYTES),
  IN_FOLDER("before a job's folder is committed", null, Site.FOLDER_COMMIT),
  AFTER_REMOVAL(
      "after a table commit that removes rows", Activity.REMOVING_ROWS, Site.LEDGER_APPLY),
  AFTER_REQUEST("after a request, before it is removed", null, Site.REQUEST_END),
  IN_RETYPE("in a retype, before its commit", null, Site.REWRITE_END),
  AFTER_RETYPE(
      "in a retype, after its table commit", Activity.COMMITTING_NEW_TYPE, Site.LEDGER_APPLY);

  final String words;

  /** Null if any thread will do. */
  final @Nullable Activity activity;

  final Site site;

  Step(String words, @Nullable Activity activity, Site site) {
    this.words = words;
    this.activity = activity;
    this.site = site;
  }

  /** A scenario that leads a driver here, if the writers alone do not. */
  Optional<Scenario> scenario() {
    return Optional.ofNullable(
        switch (this) {
          case BEFORE_KEEPING -> Scenario.CORRECTION_REPLACES;
          case IN_FOLDER, AFTER_REMOVAL -> Scenario.JOB_RERUN;
          case AFTER_REQUEST -> Scenario.UNLOAD_AND_RETRY;
          case IN_RETYPE, AFTER_RETYPE -> Scenario.RETYPE;
          default -> null;
        });
  }

  boolean isStepOf(TableKind kind, Cleaning cleaning) {
    return switch (this) {
      case BEFORE_CLEANING -> cleaning.isOn();
      case AFTER_CHECKS -> kind != TableKind.DELTA;
      case BEFORE_HINT -> kind == TableKind.ICEBERG;
      case AFTER_NOTE -> kind == TableKind.CATALOG;
      default -> true;
    };
  }

  boolean isOnlyAtStart() {
    return this == BEFORE_CLAIM || this == AFTER_CLAIM;
  }

  /** Whether the other threads must commit rows while this one is held. */
  boolean awaitsCommit() {
    return this == IN_LARGE_FILE;
  }
}
