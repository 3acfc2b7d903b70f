package io.kelpline.engine.spec;

import io.kelpline.core.UsageException;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.formats.Format;
import io.kelpline.formats.FormatOptions;
import java.util.List;
import java.util.Optional;

/** Refuses an option that a start's other options leave without effect. */
public final class IneffectiveOptions {
  private static final List<Option<?>> OF_CSV =
      List.of(
          FormatOptions.SEP,
          FormatOptions.HEADER,
          FormatOptions.HEADER_ROWS,
          FormatOptions.SKIP_ROWS,
          FormatOptions.SKIP_FOOTER,
          FormatOptions.UNNAMED_COLUMN,
          FormatOptions.SHEET,
          FormatOptions.QUOTE,
          FormatOptions.ESCAPE,
          FormatOptions.COMMENT,
          FormatOptions.IGNORE_LEADING_WHITE_SPACE,
          FormatOptions.IGNORE_TRAILING_WHITE_SPACE);
  private static final List<Option<?>> OF_XML =
      List.of(FormatOptions.ROW_TAG, FormatOptions.ATTRIBUTE_PREFIX, FormatOptions.VALUE_TAG);
  private static final List<Format> OF_TEXT =
      List.of(Format.CSV, Format.JSON, Format.XML, Format.TEXT);

  private IneffectiveOptions() {}

  /** Only what is given now is refused: a remembered option may outlive its use. */
  public static void refuse(Options given, Options merged) {
    if (given.isSet(IngestOptions.ARCHIVE_DIR)
        && merged.get(IngestOptions.CLEAN_SOURCE) != IngestOptions.CleanSource.MOVE) {
      throw new UsageException(
          "archiveDir has no effect without cleanSource=move, which is never remembered: give both, or drop archiveDir.");
    }
    Optional<Format> format = merged.find(FormatOptions.FORMAT);
    format.ifPresent(named -> refuseFor(named, given));
    for (Option<?> option : OF_XML) {
      if (given.isSet(option) && !format.equals(Optional.of(Format.XML))) {
        throw new UsageException(
            "%s has no effect without format=xml: set that too, or drop it."
                .formatted(option.name()));
      }
    }
  }

  private static void refuseFor(Format format, Options given) {
    for (Option<?> option : OF_CSV) {
      if (format != Format.CSV && given.isSet(option)) {
        throw notFor(format, option, "CSV");
      }
    }
    if (format != Format.CSV && format != Format.XML && given.isSet(FormatOptions.NULL_VALUE)) {
      throw notFor(format, FormatOptions.NULL_VALUE, "CSV and XML");
    }
    if (!OF_TEXT.contains(format) && given.isSet(FormatOptions.ENCODING)) {
      throw notFor(format, FormatOptions.ENCODING, "text files");
    }
  }

  private static UsageException notFor(Format format, Option<?> option, String files) {
    return new UsageException(
        "%s is for %s, and has no effect with format=%s: drop it, or set another format."
            .formatted(option.name(), files, Option.spelling(format)));
  }
}
