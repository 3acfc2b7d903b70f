package io.kelpline.engine.read;

import com.google.common.base.Throwables;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.options.Options;
import io.kelpline.engine.identity.Outcome;
import io.kelpline.formats.Drift;
import io.kelpline.formats.Format;
import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.Phase;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.RowWriter;
import io.kelpline.tables.storage.IoCount;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One task: small files, which share data files, or a single piece of a large one. They are read on
 * a thread of their own. If one is past its limits, a new thread goes on with the next.
 *
 * @param drift how far a large file looks for new columns; a small one looks to its end
 * @param slots into how many parts, or a multiple of it, a large file is cut
 */
record ReadTask(
    TaskResources resources,
    TableLayout layout,
    Format format,
    Phase phase,
    Drift drift,
    Instant ingestedAt,
    int slots,
    ReadLimits limits,
    List<Piece> pieces)
    implements Task<ReadTask.Result> {
  private static final long MILLIS_BETWEEN_LOOKS = 50;

  /**
   * What the task did.
   *
   * @param progress for each piece, in order
   * @param appended data files for the commit of plain appends
   * @param replacing data files for the commit that removes rows
   */
  record Result(
      List<Progress> progress,
      List<DataFile> appended,
      List<DataFile> replacing,
      IoCount input,
      IoCount output)
      implements Task.Result {}

  @Override
  public Result run() throws IOException {
    return crashingAsATask(() -> new Run(this).all());
  }

  /** Gives what a file may have caused as a {@link TaskCrashedException}. */
  static <T> T crashingAsATask(Outages.Call<T> work) throws IOException {
    try {
      return work.call();
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
      throwUnlessCrash(e);
      throw new TaskCrashedException(e);
    }
  }

  /** For a file with options of its own. */
  Format formatUnder(Map<String, String> own) {
    return Options.of(own).find(FormatOptions.FORMAT).orElse(format);
  }

  Result crashed(Progress.Crashed crash) {
    return new Result(
        Collections.nCopies(pieces.size(), crash),
        List.of(),
        List.of(),
        IoCount.NONE,
        IoCount.NONE);
  }

  /** Outages, stops and refused settings come in unchecked wrappers too, and blame no file. */
  static void throwUnlessCrash(Throwable failure) throws IOException {
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      Throwables.throwIfInstanceOf(cause, KelplineException.class);
      Throwables.throwIfInstanceOf(cause, CancellationException.class);
      Throwables.throwIfInstanceOf(cause, IOException.class);
    }
  }

  /** The task's state, which one reading thread at a time owns. */
  private static final class Run {
    private final ReadTask task;
    private final DataFiles files;
    private final Prefetch prefetch;
    private final RowWriter appending;
    private final RowWriter replacing;
    private final List<DataFile> appendedFiles = new ArrayList<>();
    private final List<DataFile> replacingFiles = new ArrayList<>();
    private final @Nullable Progress[] progress;
    private final CompletableFuture<Result> result = new CompletableFuture<>();
    private IoCount input = IoCount.NONE;
    private volatile @Nullable Attempt current;

    Run(ReadTask task) {
      this.task = task;
      files = task.resources.dataFiles(task.layout);
      prefetch = new Prefetch(task.resources, task.pieces, task.limits.patience());
      appending = RowWriter.shared(files);
      replacing = RowWriter.shared(files);
      progress = new Progress[task.pieces.size()];
    }

    Result all() throws IOException {
      Thread reader = startReader(/* goesOn= */ true);
      var watchdog = new Watchdog(task.limits, reader);
      while (true) {
        try {
          result.get(MILLIS_BETWEEN_LOOKS, TimeUnit.MILLISECONDS);
          return TaskSlots.result(result);
        } catch (ExecutionException e) {
          return TaskSlots.result(result);
        } catch (InterruptedException e) {
          result.cancel(false);
          reader.interrupt();
          Attempt attempt = current;
          if (attempt != null && attempt.end()) {
            close();
            watchdog.reap();
          }
          Thread.currentThread().interrupt();
          throw new CancellationException("Stopped while reading");
        } catch (TimeoutException e) {
          Attempt attempt = current;
          Progress verdict = attempt == null ? null : watchdog.look(attempt).orElse(null);
          if (attempt != null && verdict != null && attempt.end()) {
            progress[attempt.piece()] = verdict;
            current = null;
            watchdog.reap();
            // The next files may stall as well, and each would cost the others as long again.
            reader = startReader(/* goesOn= */ !(verdict instanceof Progress.Stalled));
            watchdog = new Watchdog(task.limits, reader);
          }
        }
      }
    }

    private Thread startReader(boolean goesOn) {
      var thread = new Thread(() -> readAndFinish(goesOn), "kelpline-read");
      thread.setDaemon(true);
      thread.start();
      return thread;
    }

    private void readAndFinish(boolean goesOn) {
      try {
        if (goesOn && !readRest()) {
          return;
        }
        Result finished = finish();
        close();
        result.complete(finished);
      } catch (Throwable failure) {
        try {
          close();
        } finally {
          result.completeExceptionally(failure);
        }
      }
    }

    /** False if this thread was given up, and the state is another's. */
    private boolean readRest() throws IOException, InterruptedException {
      var reader = new PieceReader(task, files);
      for (Prefetch.Next next = prefetch.next(); next != null; next = prefetch.next()) {
        var attempt = new Attempt(next.piece());
        current = attempt;
        PieceReader.Reading reading;
        try {
          reading = reader.read(attempt, next.content());
        } catch (Throwable failure) {
          if (attempt.end()) {
            throw failure;
          }
          return false;
        }
        try (reading) {
          if (!attempt.end()) {
            return false;
          }
          keep(next.piece(), reading);
        }
        if (result.isCancelled()) {
          throw new InterruptedException();
        }
      }
      return true;
    }

    private void keep(int piece, PieceReader.Reading reading) throws IOException {
      progress[piece] = reading.progress();
      input = input.plus(reading.input());
      FileRows rows = reading.rows();
      if (rows != null
          && reading.progress() instanceof Progress.Done done
          && done.outcome() instanceof Outcome.Read read) {
        if (read.plan().removesRows()) {
          replacingFiles.addAll(rows.keep(replacing));
        } else {
          appendedFiles.addAll(rows.keep(appending));
        }
      }
    }

    private Result finish() throws IOException {
      appendedFiles.addAll(appending.finish());
      replacingFiles.addAll(replacing.finish());
      List<Progress> all = new ArrayList<>(progress.length);
      for (int i = 0; i < progress.length; i++) {
        Progress known = progress[i];
        all.add(known != null ? known : prefetch.leftOver(i));
      }
      return new Result(all, appendedFiles, replacingFiles, input, files.io());
    }

    private void close() {
      prefetch.close();
      appending.close();
      replacing.close();
    }
  }
}
