package io.kelpline.crash;

import io.kelpline.crash.Expectation.Rows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Reads the writers' files back, which settles the requests that were in doubt. It also keeps
 * Kelpline from being blamed for what a filer lost.
 */
record ReadBack(Writings writings, Zone zone, Cleaning cleaning, Report report) {
  /** In place of a count of rows: the store does not give the right bytes. */
  static final int ABSENT = -1;

  Expectation settle() throws IOException, InterruptedException {
    zone.awaitFilersCaughtUp();
    List<Rows> files = new ArrayList<>();
    for (WrittenFile file : writings.all()) {
      if (file.isInDoubt()) {
        report.tally("requests in doubt, settled by the store");
      }
      files.add(cleaning.isOn() ? settleCleaned(file) : settleInPlace(file));
    }
    return new Expectation(files, writings.scenarios());
  }

  private Rows settleInPlace(WrittenFile file) throws InterruptedException {
    List<Integer> found = new ArrayList<>();
    for (Zone view : zone.of(file.id()).throughEachFiler()) {
      found.add(storedRows(file, view));
    }
    return inPlace(file, found, report);
  }

  /** Kelpline may read any one filer, so it owes only the rows that all of them have. */
  static Rows inPlace(WrittenFile file, List<Integer> rowsOnEachFiler, Report report) {
    int least = Collections.min(rowsOnEachFiler);
    int stored = Math.max(0, least);
    boolean kept = stored >= file.acknowledgedRows();
    if (!kept && !file.isWithdrawn()) {
      report.lostByFiler(file + " has " + rowsOnEachFiler);
    }
    boolean certain = kept && least == Collections.max(rowsOnEachFiler);
    return new Rows(
        file, stored, certain ? stored : file.offeredRows(), certain && least != ABSENT);
  }

  private Rows settleCleaned(WrittenFile file) throws InterruptedException {
    // In the order in which a file moves.
    boolean isFound =
        file.isInDoubt()
            && (storedRows(file, zone.of(file.id())) != ABSENT
                || storedRows(file, zone.archive().of(file.id())) != ABSENT);
    return cleaned(file, isFound);
  }

  /** That a file is gone excuses nothing here: Kelpline may have taken it too early. */
  static Rows cleaned(WrittenFile file, boolean isFound) {
    boolean wasStored = isFound || (!file.isInDoubt() && !file.names().isEmpty());
    return new Rows(file, wasStored ? file.offeredRows() : 0, file.offeredRows(), wasStored);
  }

  private int storedRows(WrittenFile file, Zone place) throws InterruptedException {
    int found = ABSENT;
    for (String name : file.names()) {
      found = Math.max(found, storedRows(file, place, name));
    }
    return found;
  }

  private int storedRows(WrittenFile file, Zone place, String name) throws InterruptedException {
    Lines lines = writings.lines();
    for (int attempt = 0; attempt < 10; attempt++) {
      try {
        byte[] stored = place.get(name);
        Kind kind = file.kind();
        int rows = kind == Kind.PLAIN ? lines.count(stored) : kind.rows;
        return stored.length > 0 && Arrays.equals(stored, kind.content(lines, file.id(), rows))
            ? rows
            : ABSENT;
      } catch (IOException e) {
        // A filer that has just started may not know its volumes yet.
        Thread.sleep(1_000);
      }
    }
    return ABSENT;
  }
}
