package io.kelpline.engine.read;

import static java.util.Objects.requireNonNull;

import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Reason;
import io.kelpline.core.Outages;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.UnreadableFileException;
import io.kelpline.core.store.VersionGoneException;
import io.kelpline.engine.identity.Digests;
import io.kelpline.engine.identity.Load;
import io.kelpline.engine.identity.Outcome;
import io.kelpline.engine.identity.Plan;
import io.kelpline.engine.transform.ShapedReader;
import io.kelpline.engine.transform.Transform;
import io.kelpline.formats.Drift;
import io.kelpline.formats.Format;
import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.Part;
import io.kelpline.formats.PartReader;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.RowReader;
import io.kelpline.tables.RowRefusedException;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.storage.IoCount;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Reads pieces on one thread, and shares nothing with another, so that it can be given up. */
final class PieceReader {
  private static final long SMALLEST_PART_BYTES = 16L << 20;
  private static final long LARGEST_PART_BYTES = 256L << 20;

  /** How a piece went, with the rows that count if it is done. Closing it drops those not kept. */
  record Reading(Progress progress, @Nullable FileRows rows, IoCount input)
      implements AutoCloseable {
    @Override
    public void close() {
      if (rows != null) {
        rows.close();
      }
    }
  }

  private final ReadTask task;
  private final FileStore store;
  private final DataFiles files;

  private final FileRows.Shape shape;
  private final @Nullable Transform transform;
  // Thousands of files want the same schema, which should travel once.
  private final Map<ReadResult.NeedsSchema, Progress> drifts = new HashMap<>();
  // By the options that hold for a file alone.
  private final Map<Map<String, String>, PartReader> readers = new HashMap<>();

  PieceReader(ReadTask task, DataFiles files) {
    this.task = task;
    this.files = files;
    store = task.resources().store();
    transform = task.resources().transform().orElse(null);

    shape =
        new FileRows.Shape(
            task.layout(), task.resources(), task.ingestedAt(), task.limits().partitions());
  }

  private PartReader reader(Load load, Plan plan) {
    return plan.kind() == Plan.Kind.ADOPTED
        ? counter(load.options(plan))
        : reader(load.options(plan));
  }

  /** For rows that have been loaded, and so cannot fail. */
  private PartReader counter(Map<String, String> own) {
    Map<String, String> options = new HashMap<>(own);
    options.put(FormatOptions.MAX_RESCUED_SHARE.name(), "1");
    return reader(options);
  }

  private PartReader reader(Map<String, String> options) {
    return readers.computeIfAbsent(options, this::newReader);
  }

  private PartReader newReader(Map<String, String> own) {
    Options options = task.resources().spec().options().with(own);
    Format format = task.formatUnder(own);
    return transform == null
        ? new RowReader(options, format, task.layout().schema(), task.phase())
        : new ShapedReader(
            transform.under(task.layout()), options, format, task.phase(), task.ingestedAt());
  }

  /** Throws only for what concerns every file: an outage of the store or the table, or a stop. */
  Reading read(Attempt attempt, @Nullable Future<byte[]> prefetched) throws IOException {
    Piece piece = task.pieces().get(attempt.piece());
    Load load = piece.load();
    var rows = new FileRows(shape, files, piece, attempt);
    StoredBytes bytes = null;
    Progress progress = null;
    try {
      try {
        bytes =
            new StoredBytes(
                store.source(),
                load.file(),
                task.resources().bytesOf(load),
                content(piece, prefetched, attempt),
                attempt);
        progress = work(piece, bytes, rows);
      } catch (VersionGoneException gone) {
        if (load.terms().held() == null) {
          throw gone;
        }
        rows.close();
        rows = new FileRows(shape, files, piece, attempt);
        progress = new HeldResults(task, load).load(piece, rows).orElseThrow(() -> gone);
      }
    } catch (Attempt.GivenUpException | FileRows.WriteException e) {
      throw e;
    } catch (FileRows.TooManyPartitionsException e) {
      progress = new Progress.Slow();
    } catch (IOException e) {
      progress = ofStoreError(e);
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError e) {
      rows.close();
      ReadTask.throwUnlessCrash(e);
      progress = Progress.Crashed.by(e);
      readers.clear();
    } finally {
      if (!hasRows(progress)) {
        rows.close();
      }
    }
    return new Reading(
        progress, hasRows(progress) ? rows : null, bytes == null ? IoCount.NONE : bytes.io());
  }

  private static boolean hasRows(@Nullable Progress progress) {
    return progress instanceof Progress.Done done && done.outcome() instanceof Outcome.Read;
  }

  private Progress ofStoreError(IOException e) throws IOException {
    if (e instanceof VersionGoneException gone) {
      return new Progress.Done(new Outcome.Gone(gone.fate()));
    }
    if (e instanceof UnreadableFileException || e instanceof RowRefusedException) {
      return failed(requireNonNull(e.getMessage()));
    }
    // If the whole store is down, the task fails here instead of trying every file.
    store.check();
    return Outages.retryCanHelp(e)
        ? new Progress.Unavailable(Outages.describe(e))
        : failed(
            "the store refuses it: %s. Mend that, then run `kelpline retry`."
                .formatted(Outages.describe(e)));
  }

  private static Progress failed(String reason) {
    return new Progress.Done(new Outcome.Failed(new Reason(Cause.UNREADABLE, reason)));
  }

  private static Progress skipped(ReadResult.OtherFormat other) {
    return new Progress.Done(new Outcome.Read(Plan.ofOtherFormat(other.reason()), 0, 0, false));
  }

  private byte @Nullable [] content(
      Piece piece, @Nullable Future<byte[]> prefetched, Attempt attempt) throws IOException {
    if (prefetched != null) {
      return TaskSlots.result(prefetched);
    }
    return piece.isFetchedWhole()
        ? attempt.inStore(() -> StoredBytes.fetch(task.resources(), piece.load()))
        : null;
  }

  private Progress work(Piece piece, StoredBytes bytes, FileRows rows) throws IOException {
    if (piece.plan() != null) {
      return parse(piece, piece.plan(), requireNonNull(piece.part()), bytes, rows);
    }
    Load load = piece.load();
    Plan plan = load.plan();
    if (plan == null) {
      // A large log that is skipped would otherwise be digested whole each time that it grows.
      if (!piece.isSmall() && load.predecessors().isEmpty()) {
        var other = reader(load.terms().options()).lookAtLog(bytes);
        if (other.isPresent()) {
          bytes.confirm();
          return skipped(other.get());
        }
      }
      long from = Digests.start(load);
      try (InputStream content =
          ReadCost.isSmall(bytes.size() - from)
              ? bytes.open(from, bytes.size())
              : new RangesAhead(bytes, from)) {
        plan = Plan.of(load, Digests.of(load, content));
      }
      if (!task.layout().keepsRows()) {
        plan =
            plan.keepingEarlierRows(
                load, task.formatUnder(load.terms().options()) == Format.BINARY_FILE);
      }
    } else if (plan.kind() == Plan.Kind.HELD && load.needsBytes()) {
      if (transform == null) {
        try (InputStream content = bytes.open(0, bytes.size())) {
          task.resources().keptFiles().keep(load.file(), content);
        }
      } else {
        ReadResult kept = new HeldResults(task, load).keep(transform, plan, bytes, rows);
        if (!(kept instanceof ReadResult.Rows)) {
          bytes.confirm();
          return withoutRows(kept);
        }
      }
    }
    if (!plan.needsParsing()) {
      return new Progress.Done(new Outcome.Read(plan, 0, 0, false));
    }
    var wanted = new Part(plan.start(), bytes.size());
    if (piece.isSmall()) {
      return parse(piece, plan, wanted, bytes, rows);
    }
    // As many parts for every slot, so that none idles at the end.
    long parts = task.slots() * (bytes.size() / task.slots() / LARGEST_PART_BYTES + 1);
    long share = Math.max(SMALLEST_PART_BYTES, bytes.size() / parts + 1);
    return new Progress.Surveyed(
        plan,
        plan.kind() == Plan.Kind.TAIL || plan.kind() == Plan.Kind.RESUMED
            ? List.of(wanted)
            : reader(load, plan).split(bytes, share));
  }

  private Progress parse(Piece piece, Plan plan, Part part, StoredBytes bytes, FileRows rows)
      throws IOException {
    Drift drift = piece.isSmall() && task.drift() == Drift.SAMPLE ? Drift.FULL : task.drift();
    if (plan.kind() == Plan.Kind.RESUMED) {
      return resume(piece.load(), plan, drift, bytes, rows);
    }
    PartReader reader = reader(piece.load(), plan);
    ReadResult result =
        plan.kind() == Plan.Kind.ADOPTED
            ? reader.count(bytes, part, rows)
            : reader.read(bytes, part, drift, rows);
    bytes.confirm();
    if (!(result instanceof ReadResult.Rows read)) {
      return withoutRows(result);
    }
    rows.end(read);
    return new Progress.Done(new Outcome.Read(plan, read));
  }

  private Progress resume(Load load, Plan plan, Drift drift, StoredBytes bytes, FileRows rows)
      throws IOException {
    FileRecord earlier = requireNonNull(plan.continued());

    var resumed = new ResumedRows(rows, task.layout().schema());
    ReadResult result = resumed.readEarlier(counter(earlier.options()), bytes, earlier.size());
    if (result instanceof ReadResult.Rows) {
      result = reader(load, plan).read(bytes, new Part(0, bytes.size()), drift, resumed);
    }
    bytes.confirm();
    return result instanceof ReadResult.Rows whole
        ? new Progress.Done(new Outcome.Read(plan, resumed.of(whole)))
        : withoutRows(result);
  }

  private Progress withoutRows(ReadResult result) {
    if (result instanceof ReadResult.Broken broken) {
      return failed(broken.reason());
    }
    if (result instanceof ReadResult.OtherFormat other) {
      return skipped(other);
    }
    return drifts.computeIfAbsent(
        (ReadResult.NeedsSchema) result,
        key -> new Progress.Drifted(List.of(key.wanted()), key.resumable()));
  }
}
