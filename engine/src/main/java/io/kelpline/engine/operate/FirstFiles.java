package io.kelpline.engine.operate;

import io.kelpline.core.Outages;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.reconcile.Walk;
import io.kelpline.engine.schedule.FileFormats;
import io.kelpline.engine.schedule.FormatChoice;
import io.kelpline.formats.Format;
import io.kelpline.notifier.PathFilter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The first files that a walk finds in a source, and the format that a pipeline would give them.
 */
public final class FirstFiles {
  /** Stops a walk that has seen enough. */
  private static final class EnoughException extends RuntimeException {}

  private final FormatChoice choice;
  private final FormatChoice forArchivesAndLogs;

  FirstFiles(
      List<StoredFile> files, FileStore store, Options options, Optional<String> chosenBefore)
      throws IOException {
    FormatChoice given = FormatChoice.of(options, chosenBefore);
    if (given.format() != null) {
      choice = given;
      forArchivesAndLogs = given;
      return;
    }
    var formats = FileFormats.of(files, store, options, () -> {});
    for (StoredFile file : files) {
      formats.checkSeen(file.path());
    }
    choice = new FormatChoice(formats.commonest().orElse(null), false);
    forArchivesAndLogs = FormatChoice.among(formats);
  }

  /** Up to so many of those that match, as the store lists them. */
  public static List<StoredFile> find(FileStore store, PathFilter filter, int most) {
    List<StoredFile> found = new ArrayList<>();
    Walk.Visitor collect =
        file -> {
          found.add(file);
          if (found.size() == most) {
            throw new EnoughException();
          }
        };
    try {
      new Walk(store, filter, Outages.fatalAfter(Duration.ofSeconds(5)), collect).all();
    } catch (EnoughException e) {
      // There may be more.
    }
    return found;
  }

  Optional<Format> format() {
    return Optional.ofNullable(choice.format());
  }

  /** Why a file would be skipped for its name, if it would. */
  Optional<String> refusal(String path) {
    return choice.refusal(path);
  }

  /** Empty if it would not be read. */
  Optional<Format> formatOf(String path) {
    return Optional.ofNullable(
            (Format.isToldByContent(path) ? forArchivesAndLogs : choice).format())
        .filter(any -> refusal(path).isEmpty());
  }
}
