package io.kelpline.engine.read;

import static java.util.Objects.requireNonNull;

import io.kelpline.core.Outages;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.UnreadableFileException;
import io.kelpline.core.store.VersionGoneException;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.IngestOptions.OnChange;
import io.kelpline.formats.Drift;
import io.kelpline.formats.Format;
import io.kelpline.formats.Part;
import io.kelpline.formats.Phase;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.RowReader;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.RowWriter;
import io.kelpline.tables.storage.IoCount;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One Spark task: small files, which share data files, or a single piece of a large one.
 *
 * @param drift how far a large file looks for new columns; a small one looks to its end
 */
record ReadTask(
    Workplace workplace,
    TableLayout layout,
    Format format,
    Phase phase,
    Drift drift,
    Instant ingestedAt,
    int cores,
    List<Piece> pieces)
    implements SparkJobs.Task<ReadTask.Result> {

  private static final long SMALLEST_PART_BYTES = 16L << 20;
  private static final long LARGEST_PART_BYTES = 256L << 20;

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
      implements SparkJobs.Counted {}

  @Override
  public Result run() throws IOException {
    try (var run = new Run(this)) {
      return run.all();
    }
  }

  private static final class Run implements AutoCloseable {
    private final ReadTask task;
    private final FileStore store;
    private final OnChange onChange;
    private final DataFiles files;
    private final RowReader reader;
    private final FileRows.Shape shape;
    private final RowWriter appending;
    private final RowWriter replacing;
    private final List<DataFile> appendedFiles = new ArrayList<>();
    private final List<DataFile> replacingFiles = new ArrayList<>();
    // Thousands of files want the same schema, which should travel once.
    private final Map<ReadResult.NeedsSchema, Progress> drifts = new HashMap<>();
    private IoCount input = IoCount.NONE;

    Run(ReadTask task) {
      this.task = task;
      Options options = task.workplace.spec().options();
      store = task.workplace.store();
      onChange = options.get(IngestOptions.ON_CHANGE);
      files = task.workplace.dataFiles(task.layout);
      reader = new RowReader(options, task.format, task.layout.schema(), task.phase);
      shape = new FileRows.Shape(task.layout.schema(), task.ingestedAt);
      appending = new RowWriter(files);
      replacing = new RowWriter(files);
    }

    Result all() throws IOException {
      var prefetch = new Prefetch(store, task.pieces);
      List<Progress> progress = new ArrayList<>();
      for (Piece piece : task.pieces) {
        progress.add(attempt(piece, prefetch));
      }
      appendedFiles.addAll(appending.finish());
      replacingFiles.addAll(replacing.finish());
      return new Result(progress, appendedFiles, replacingFiles, input, files.io());
    }

    private Progress attempt(Piece piece, Prefetch prefetch) throws IOException {
      try {
        StoredBytes bytes = prefetch.next();
        try {
          return work(piece, bytes);
        } finally {
          input = input.plus(bytes.io());
        }
      } catch (VersionGoneException e) {
        return new Outcome.Gone(e.fate());
      } catch (UnreadableFileException | FileRows.RefusedException e) {
        return new Outcome.Failed(requireNonNull(e.getMessage()));
      } catch (FileRows.WriteException e) {
        throw e;
      } catch (IOException e) {
        // If the whole store is down, the task fails here instead of trying every file.
        store.check();
        return new Outcome.Unavailable(Outages.describe(e));
      }
    }

    private Progress work(Piece piece, StoredBytes bytes) throws IOException {
      if (piece.plan() != null) {
        return parse(piece, piece.plan(), requireNonNull(piece.part()), bytes);
      }
      Plan plan;
      try (InputStream content = bytes.open(0, bytes.size())) {
        plan = Plan.of(piece.load(), Digests.of(piece.load(), content), onChange);
      }
      if (!plan.needsParsing()) {
        return new Outcome.Read(plan, 0, 0, false);
      }
      var wanted = new Part(plan.start(), bytes.size());
      if (piece.isSmall()) {
        return parse(piece, plan, wanted, bytes);
      }
      // As many parts for every core, so that none idles at the end.
      long parts = task.cores * (bytes.size() / task.cores / LARGEST_PART_BYTES + 1);
      long share = Math.max(SMALLEST_PART_BYTES, bytes.size() / parts + 1);
      return new Progress.Surveyed(
          plan, plan.start() > 0 ? List.of(wanted) : reader.split(bytes, share));
    }

    private Progress parse(Piece piece, Plan plan, Part part, StoredBytes bytes)
        throws IOException {
      try (var rows = new FileRows(shape, files, piece.load().file())) {
        Drift drift = piece.isSmall() && task.drift == Drift.SAMPLE ? Drift.FULL : task.drift;
        ReadResult result =
            plan.kind() == Plan.Kind.ADOPTED
                ? reader.read(bytes, part, Drift.RESCUE, row -> {})
                : reader.read(bytes, part, drift, rows);
        bytes.confirm();
        if (result instanceof ReadResult.Broken broken) {
          return new Outcome.Failed(broken.reason());
        }
        if (result instanceof ReadResult.NeedsSchema needs) {
          return drifts.computeIfAbsent(
              needs, key -> new Progress.Drifted(List.of(key.wanted()), key.resumable()));
        }
        if (plan.removesRows()) {
          replacingFiles.addAll(rows.keep(replacing));
        } else {
          appendedFiles.addAll(rows.keep(appending));
        }
        var read = (ReadResult.Rows) result;
        return new Outcome.Read(plan, read.rows(), read.rescuedRows(), read.resumable());
      }
    }

    @Override
    public void close() {
      appending.close();
      replacing.close();
    }
  }
}
