package io.kelpline.cli.find;

import io.kelpline.core.options.Units;
import io.kelpline.core.pending.PendingFile;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.notifier.NotifierOptions;
import io.kelpline.notifier.PathFilter;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A file of which the history has nothing, or only an earlier version.
 *
 * @param waits false if it never loads as it is
 * @param reason what it waits for, or the rule against it and the way out
 * @param since when this process came to know of it, if it has
 */
public record Unrecorded(
    String path, @Nullable String version, boolean waits, String reason, @Nullable Instant since) {
  private static final String HAS_HOLES = "it has holes, and loads once they are written";
  private static final String LACKS_MARKER =
      "it loads once its folder, or one above it, has a _SUCCESS no older than it";

  public static Unrecorded of(PendingFile file) {
    String reason =
        switch (file.awaited()) {
          case QUIET_PERIOD -> "it loads once it has stayed unchanged for quietPeriod";
          case MISSING_BYTES -> HAS_HOLES;
          case MARKER -> LACKS_MARKER;
          case KAFKA -> "it is complete, and Kafka has not taken its notice yet";
          case FIRST_SCAN -> "it is complete, and loads after a new table's first scan";
          case TURN -> "it is complete, and waits for its turn to be read";
          case REST_OF_FOLDER ->
              "its folder may be being delivered again, and loads as a whole once it has its new _SUCCESS";
          case COMMIT -> "it is in its lane, being read or being committed";
          case STORE ->
              "the store does not give it (%s), and it is tried again"
                  .formatted(Objects.requireNonNullElse(file.detail(), "it is slow to answer"));
        };
    return new Unrecorded(
        file.path(), file.version(), /* waits= */ true, reason, file.knownSince());
  }

  /** From a look at the store alone. */
  static Unrecorded of(StoredFile file, PipelineSpec spec, PathFilter filter) {
    Optional<String> rule = filter.refusal(file.path()).map(refusal -> inWords(refusal));
    if (rule.isEmpty() && !filter.accepts(file)) {
      rule =
          Optional.of(
              "it was last modified at %s, which is not after modifiedAfter. Send it again, or change that option"
                  .formatted(Units.inUtc(file.modifiedAt())));
    }
    return new Unrecorded(
        file.path(),
        file.version(),
        rule.isEmpty(),
        rule.orElseGet(() -> awaitedBy(file, spec)),
        null);
  }

  static Unrecorded of(String path, FileStore.NoFile kind) {
    String reason =
        switch (kind) {
          case LINK ->
              "it is a symbolic link, which Kelpline never follows. Put the file itself there, or a hard link to it";
          case BELOW_A_LINK ->
              "a folder on its way is a symbolic link, which Kelpline never follows. Put the folder itself there, or mount it there";
          case SPECIAL -> "it is a pipe, a socket or a device. Write its data to a file";
        };
    return new Unrecorded(path, null, /* waits= */ false, reason, null);
  }

  private static String awaitedBy(StoredFile file, PipelineSpec spec) {
    if (file.completeness() == StoredFile.Completeness.PARTIAL) {
      return HAS_HOLES;
    }
    boolean needsMarker =
        spec.options()
            .get(NotifierOptions.COMPLETION)
            .needsMarker(spec.source().relative(file.path()));
    return "%s, while a pipeline runs. It last changed at %s"
        .formatted(
            needsMarker
                ? LACKS_MARKER
                : "it loads at the latest once it has stayed unchanged for quietPeriod",
            Units.inUtc(file.changedAt()));
  }

  private static String inWords(PathFilter.Refusal refusal) {
    boolean isOwn = refusal.folder().isEmpty();
    String whose = isOwn ? "its name" : "the name of its folder " + refusal.folder();
    String rename = isOwn ? "Rename it" : "Move it out of that folder, or rename the folder,";
    return switch (refusal.rule()) {
      case OUTSIDE_SOURCE -> "it is outside SOURCE";
      case OWN_FOLDER ->
          "it is in %s, which Kelpline itself writes to. Put it elsewhere in SOURCE"
              .formatted(refusal.folder());
      case STAGING_START ->
          "%s starts with “%s”, which marks it as hidden or unfinished. %s once it is complete"
              .formatted(whose, refusal.affix(), rename);
      case STAGING_ENDING ->
          "%s ends with “%s”, which marks it as unfinished. %s once it is complete"
              .formatted(whose, refusal.affix(), rename);
      case EXCLUDE ->
          "%s matches the option exclude. Rename it, or change that option"
              .formatted(isOwn ? "it" : "its folder " + refusal.folder());
      case PATH_GLOB_FILTER ->
          "it does not match the option pathGlobFilter. Rename it, or change that option";
    };
  }

  public String sentence() {
    return "%s %s: %s.".formatted(path, waits ? "is waiting" : "never loads", reason);
  }
}
