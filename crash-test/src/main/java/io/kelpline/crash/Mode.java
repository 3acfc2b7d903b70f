package io.kelpline.crash;

import com.google.common.collect.ImmutableList;
import java.util.List;

/** What the pipeline makes of a file's rows. */
enum Mode {
  PLAIN(Lines.PLAIN),
  /** Drops the lines of noise, and makes two rows of every other. */
  TRANSFORM(
      Lines.WITH_NOISE,
      "transform=SELECT `file`, `row`, `check`, `copy` FROM source"
          + " LATERAL VIEW explode(array(0, 1, 2)) copies AS `copy`"
          + " WHERE `row` >= 0 AND `copy` <> `row` % 3"),
  KEYS(Lines.CHANGES, "mergeKeys=key", "sequenceBy=sequence", "deleteWhen=op = 'D'");

  static final String COPY = "copy";

  /** What the writers write. */
  final Lines lines;

  private final ImmutableList<String> options;

  Mode(Lines lines, String... options) {
    this.lines = lines;
    this.options = ImmutableList.copyOf(options);
  }

  List<String> options() {
    return options;
  }

  /** A scenario is judged by its own rows, so no writer may change their keys. */
  Lines linesOfScenarios() {
    return this == KEYS ? Lines.WITH_OWN_KEYS : lines;
  }

  /** With keys no delivery is held, and no file's rows can be taken out. */
  boolean allows(Scenario scenario) {
    return switch (scenario) {
      case EXPORT, NAME_REUSED, RETYPE -> true;
      case CORRECTION_MERGES -> this == KEYS;
      default -> this != KEYS;
    };
  }
}
