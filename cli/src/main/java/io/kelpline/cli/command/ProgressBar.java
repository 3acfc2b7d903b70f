package io.kelpline.cli.command;

import io.kelpline.cli.process.Logging;
import io.kelpline.cli.service.Tally;
import io.kelpline.engine.reconcile.ScanProgress;
import io.kelpline.ingest.Pipeline;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Shows how far a backfill has come, on a terminal only. */
final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 30;
  private static final long FEWEST_FILES = 100;
  private static final String ERASE_LINE = "\r\u001b[K";

  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final PrintWriter err;
  private final Pipeline pipeline;
  private final Tally tally;
  private @Nullable ScanProgress scan;
  private long doneBeforeScan;
  private boolean shown;

  ProgressBar(PrintWriter err, Pipeline pipeline, Tally tally) {
    this.err = err;
    this.pipeline = pipeline;
    this.tally = tally;
    // The launcher sets it: Java cannot tell whether standard error is a terminal.
    if (Boolean.getBoolean("kelpline.terminal") && !Logging.isJson()) {
      var unused = timer.scheduleWithFixedDelay(this::draw, 0, 250, TimeUnit.MILLISECONDS);
    }
  }

  private synchronized void draw() {
    ScanProgress latest = pipeline.scanProgress().orElse(null);
    if (latest == null) {
      return;
    }
    if (!latest.equals(scan)) {
      scan = latest;
      doneBeforeScan = tally.allFiles();
    }
    long done = tally.allFiles() - doneBeforeScan;
    if (latest.found() < FEWEST_FILES || latest.isOver()) {
      erase();
    } else {
      err.print(
          ERASE_LINE
              + line(
                  Math.min(done, latest.found()), latest.found(), latest.listingDone() ? "" : "+")
              + "\r");
      err.flush();
      shown = true;
    }
  }

  static String line(long done, long found, String more) {
    int filled = (int) (WIDTH * done / found);
    return String.format(
        Locale.ROOT,
        "Backfill [%s%s] %,d of %,d%s files",
        "#".repeat(filled),
        ".".repeat(WIDTH - filled),
        done,
        found,
        more);
  }

  private void erase() {
    if (shown) {
      err.print(ERASE_LINE);
      err.flush();
      shown = false;
    }
  }

  @Override
  public synchronized void close() {
    timer.shutdownNow();
    erase();
  }
}
