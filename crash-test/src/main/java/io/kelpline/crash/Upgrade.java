package io.kelpline.crash;

import io.kelpline.crash.Fault.Part;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.DoubleSupplier;

/** Which release notifier and driver run, and when each is to be replaced by the checkout. */
final class Upgrade {
  /** No phase ends before it has loaded so many, however soon its faults are over. */
  static final int FILES_OF_A_PHASE = 50;

  private static final double FIRST_AT_SHARE = 0.25;
  private static final double SECOND_AT_SHARE = 0.45;

  private final DoubleSupplier shareOfRun;
  private final Report report;
  private final Queue<Part> stillOld = new ArrayDeque<>();
  private int files;
  private int filesBeforePhase;
  private int faultsBeforePhase;

  /**
   * The notifier goes first if the seed is odd. Without {@code upgrades} it is complete at once.
   */
  Upgrade(boolean upgrades, long seed, DoubleSupplier shareOfRun, Report report) {
    this.shareOfRun = shareOfRun;
    this.report = report;
    if (upgrades) {
      stillOld.addAll(
          seed % 2 != 0
              ? List.of(Part.NOTIFIER, Part.DRIVER)
              : List.of(Part.DRIVER, Part.NOTIFIER));
    }
  }

  synchronized Release releaseOf(Part part) {
    return stillOld.contains(part) ? Release.FIRST : Release.CHECKOUT;
  }

  synchronized boolean isComplete() {
    return stillOld.isEmpty();
  }

  synchronized void sawInTable(int files) {
    this.files = files;
  }

  synchronized boolean isDueFor(Part part) {
    return stillOld.peek() == part
        && shareOfRun.getAsDouble() >= (isMixed() ? SECOND_AT_SHARE : FIRST_AT_SHARE)
        && files - filesBeforePhase >= FILES_OF_A_PHASE;
  }

  /** From its next start on, the process that was due runs the checkout. */
  synchronized void advance() {
    String name = stillOld.element() == Part.DRIVER ? "driver" : "notifier";
    String phase =
        isMixed() ? "while only the %s ran 0.1.0".formatted(name) : "while both ran 0.1.0";
    int faults = report.faultsFired();
    report.tally("faults " + phase, faults - faultsBeforePhase);
    report.tally("files loaded " + phase, files - filesBeforePhase);
    report.note("the %s is upgraded".formatted(name));
    faultsBeforePhase = faults;
    filesBeforePhase = files;
    stillOld.remove();
  }

  private boolean isMixed() {
    return stillOld.size() == 1;
  }
}
