package io.kelpline.formats.row;

import com.google.common.base.Ascii;
import io.kelpline.core.options.ShellWord;
import io.kelpline.formats.limit.Excerpt;
import io.kelpline.formats.schema.Column;
import io.kelpline.formats.value.Misfit;
import java.util.Objects;

/**
 * Why a row is rescued.
 *
 * @param fault completes "it is rescued for ..."
 * @param advice a sentence on what would mend it
 */
public record RescueCause(String fault, String advice) {
  static final RescueCause NO_COLUMN =
      new RescueCause(
          "a value that no column takes", "Add its column to schemaHints, or raise maxColumns.");
  static final RescueCause MALFORMED =
      new RescueCause("a line that cannot be parsed", "Check format, quote and escape.");

  private static final int LONGEST_EXAMPLE = 40;

  static RescueCause of(Column column, Misfit misfit, String json) {
    // A path may hold a map's keys, which are values too.
    String top = column.topLevel().name();
    return new RescueCause(
        "a value%s that does not fit %s%s (%s)"
            .formatted(
                Excerpt.of(" such as " + Ascii.truncate(json, LONGEST_EXAMPLE, "...")),
                top,
                Excerpt.of(column.path().substring(top.length())),
                Ascii.truncate(column.toType().catalogString(), LONGEST_EXAMPLE, "...")),
        Objects.requireNonNullElse(
            misfit.why(),
            "Give the column another type, as with %s (in a Spark query, with its schema or schemaHints), or set nullValue if that text means null in CSV or XML."
                .formatted(retypeToText(column))));
  }

  private static String retypeToText(Column column) {
    return "`kelpline retype %s`".formatted(ShellWord.of(column.pathInSql() + " STRING"));
  }
}
