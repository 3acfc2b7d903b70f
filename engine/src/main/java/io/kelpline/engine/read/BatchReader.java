package io.kelpline.engine.read;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimap;
import io.kelpline.core.store.Location;
import io.kelpline.engine.identity.Load;
import io.kelpline.engine.identity.Outcome;
import io.kelpline.engine.identity.Plan;
import io.kelpline.formats.Drift;
import io.kelpline.formats.Format;
import io.kelpline.formats.Phase;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableLayout;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.apache.spark.sql.types.StructType;

/**
 * Reads a batch in as many rounds as it takes: a file that brings new columns is read again under a
 * layout that has them, and a large one is surveyed before its parts.
 */
public final class BatchReader {
  // Rounds of schema change after which a large file is looked at in full, and after which what
  // still does not fit is rescued.
  private static final int SAMPLED_DRIFTS = 2;
  private static final int MOST_DRIFTS = 6;
  // Less work than this is not worth another task and another data file.
  private static final long LEAST_TASK_COST = 1L << 20;

  /**
   * Files to read together, of which no two have one path.
   *
   * @param base the table's layout
   */
  public record Batch(
      List<Load> loads,
      TableLayout base,
      Format format,
      Phase phase,
      TaskSlots.Placement placement,
      ReadLimits limits,
      Screen screen) {
    private Batch of(List<Load> some) {
      return new Batch(some, base, format, phase, placement, limits, screen);
    }
  }

  /**
   * Some of a batch's files, which are committed together.
   *
   * @param progress by path; never a survey or a drift
   * @param appended for a commit of plain appends
   * @param replacing for a commit that removes rows
   */
  public record Result(Map<String, Progress> progress, Written appended, Written replacing) {}

  /** Takes a batch's files as they end. */
  public interface Results {
    void accept(Result result) throws InterruptedException;
  }

  private final TaskSlots slots;
  private final TaskResources resources;
  private final SchemaDrafts drafts;

  public BatchReader(TaskSlots slots, TaskResources resources, SchemaDrafts drafts) {
    this.slots = slots;
    this.resources = resources;
    this.drafts = drafts;
  }

  /** Hands on the files that fit the table without waiting for those that bring new columns. */
  public void read(Batch batch, Results results) throws InterruptedException {
    new Rounds(batch, results, /* together= */ false).run();
  }

  /**
   * For files that count together, and of which none removes rows.
   *
   * @throws IOException if the store did not give one of them, and nothing is left written
   */
  public Result readWhole(Batch batch) throws IOException {
    List<Result> results = new ArrayList<>();
    try {
      new Rounds(batch, results::add, /* together= */ true).run();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Stopped while reading");
    }
    if (results.isEmpty()) {
      var none = new Written(batch.base(), batch.base(), batch.format(), batch.phase(), List.of());
      return new Result(Map.of(), none, none);
    }
    Result result = results.get(0);
    for (var file : result.progress().entrySet()) {
      if (file.getValue() instanceof Progress.Unavailable unavailable) {
        resources.dataFiles(result.appended().layout()).discard(result.appended().files());
        throw new IOException(file.getKey() + ": " + unavailable.reason());
      }
    }
    return result;
  }

  private final class Rounds {
    private final Batch batch;
    private final Results results;
    private final boolean together;
    private final Instant ingestedAt = Instant.now();
    // What has not been handed on yet. Files go by their paths.
    private final Map<String, Progress> ended = new LinkedHashMap<>();
    private final Multimap<String, StructType> wantedBy = LinkedHashMultimap.create();
    private final List<DataFile> appended = new ArrayList<>();
    private final List<DataFile> replacing = new ArrayList<>();
    private final Set<StructType> newlyWanted = new LinkedHashSet<>();
    // To be read again, by the columns that they want.
    private final Multimap<Set<StructType>, Load> apart = LinkedHashMultimap.create();
    private List<Piece> pending;
    private TableLayout layout;
    private int drifts;

    Rounds(Batch batch, Results results, boolean together) {
      this.together = together;
      this.batch = batch;
      this.results = results;
      layout = batch.base();
      pending = new ArrayList<>(Lists.transform(batch.loads(), Piece::first));
    }

    void run() throws InterruptedException {
      while (!pending.isEmpty()) {
        readPending();
        if (pending.isEmpty()) {
          setAsideFailuresInDoubt();
          dropColumnsOfFilesThatDidNotLoad();
        }
        if (pending.isEmpty() || (!together && layout.equals(batch.base()))) {
          handOn();
        }
        if (!newlyWanted.isEmpty()) {
          TableLayout before = layout;
          layout = drafts.widened(layout, newlyWanted, batch.format(), batch.phase());
          if (!layout.takesFilesOf(before)) {
            readAgainWhatWasWritten();
          }
          newlyWanted.clear();
          drifts++;
        }
      }
      for (Collection<Load> alike : apart.asMap().values()) {
        new Rounds(batch.of(List.copyOf(alike)), results, /* together= */ false).run();
      }
    }

    /** A file that failed under types which others had asked for gets a try under its own. */
    private void setAsideFailuresInDoubt() {
      if (together || !drafts.letFilesFailEachOther()) {
        return;
      }
      Set<StructType> all = Set.copyOf(wantedBy.values());
      for (Load load : batch.loads()) {
        String path = load.file().path();
        if (wantedBy.containsKey(path)
            && ended.get(path) instanceof Progress.Done done
            && done.outcome() instanceof Outcome.Failed
            && !wantedBy.get(path).containsAll(all)) {
          ended.remove(path);
          apart.put(Set.copyOf(wantedBy.get(path)), load);
        }
      }
    }

    /** If that changes the layout, the files that were written under it are read again. */
    private void dropColumnsOfFilesThatDidNotLoad() {
      if (!wantedBy.keySet().removeIf(path -> !Progress.hasRows(ended.get(path)))) {
        return;
      }
      TableLayout needed =
          drafts.widened(
              batch.base(), new LinkedHashSet<>(wantedBy.values()), batch.format(), batch.phase());
      if (drafts.readAlike(needed, layout)) {
        return;
      }
      wantedBy.clear();
      layout = batch.base();
      drifts = 0;
      readAgainWhatWasWritten();
    }

    private void readAgainWhatWasWritten() {
      discard(appended);
      discard(replacing);
      appended.clear();
      replacing.clear();
      for (Load load : batch.loads()) {
        if (Progress.hasRows(ended.get(load.file().path()))) {
          ended.remove(load.file().path());
          pending.add(Piece.first(load));
        }
      }
    }

    private void handOn() throws InterruptedException {
      if (!ended.isEmpty()) {
        results.accept(new Result(new LinkedHashMap<>(ended), take(appended), take(replacing)));
        ended.clear();
      }
    }

    private Written take(List<DataFile> files) {
      var written =
          new Written(batch.base(), layout, batch.format(), batch.phase(), List.copyOf(files));
      files.clear();
      return written;
    }

    private void readPending() throws InterruptedException {
      Location source = resources.spec().source();
      List<Piece> small = pending.stream().filter(Piece::isSmall).toList();
      long total = small.stream().mapToLong(piece -> ReadCost.of(piece.load(), source)).sum();
      TaskSlots.Placement placement =
          batch.placement() == TaskSlots.Placement.ANYWHERE && total <= LEAST_TASK_COST
              ? TaskSlots.Placement.DRIVER
              : batch.placement();
      int count = placement == TaskSlots.Placement.DRIVER ? 1 : slots.count();
      long share = Math.max(LEAST_TASK_COST, total / count + 1);
      List<List<Piece>> groups = new ArrayList<>();
      pending.stream()
          .filter(piece -> !piece.isSmall())
          .forEach(piece -> groups.add(List.of(piece)));
      long cost = share;
      for (Piece piece : small) {
        if (cost >= share) {
          groups.add(new ArrayList<>());
          cost = 0;
        }
        groups.get(groups.size() - 1).add(piece);
        cost += ReadCost.of(piece.load(), source);
      }
      pending = new ArrayList<>();
      List<ReadTask> tasks = groups.stream().map(group -> task(group, count)).toList();
      collect(
          tasks, slots.run("load files", tasks, placement, (task, e) -> task.crashed(e.crash())));
    }

    private ReadTask task(List<Piece> pieces, int slotCount) {
      Drift later = drifts < MOST_DRIFTS ? Drift.FULL : Drift.RESCUE;
      return new ReadTask(
          resources,
          layout,
          batch.format(),
          batch.phase(),
          drifts < SAMPLED_DRIFTS ? Drift.SAMPLE : later,
          ingestedAt,
          slotCount,
          batch.limits(),
          pieces);
    }

    private void collect(List<ReadTask> tasks, List<ReadTask.Result> done) {
      Map<String, LargeFile> large = new LinkedHashMap<>();
      for (int t = 0; t < tasks.size(); t++) {
        List<Piece> pieces = tasks.get(t).pieces();
        ReadTask.Result result = done.get(t);
        Piece first = pieces.get(0);
        if (first.part() != null) {
          large
              .computeIfAbsent(first.load().file().path(), path -> new LargeFile())
              .add(first, result);
          continue;
        }
        collectSmall(pieces, result);
      }
      for (LargeFile file : large.values()) {
        Progress progress = file.progress();
        for (ReadTask.Result part : file.results()) {
          if (Progress.hasRows(progress)) {
            keep(part);
          } else {
            discard(part.appended());
            discard(part.replacing());
          }
        }
        advance(file.pieces(), progress);
      }
    }

    /**
     * Where the screen takes a file's rows back, those that share its data files are read again.
     */
    private void collectSmall(List<Piece> pieces, ReadTask.Result result) {
      List<Progress> screened = new ArrayList<>(pieces.size());
      boolean spoilt = false;
      for (int p = 0; p < pieces.size(); p++) {
        Progress progress = result.progress().get(p);
        screened.add(screen(pieces.get(p).load(), progress));
        spoilt |= Progress.hasRows(progress) && !Progress.hasRows(screened.get(p));
      }
      if (spoilt) {
        discard(result.appended());
        discard(result.replacing());
      } else {
        keep(result);
      }
      for (int p = 0; p < pieces.size(); p++) {
        if (spoilt && Progress.hasRows(screened.get(p))) {
          pending.add(pieces.get(p));
        } else {
          advance(List.of(pieces.get(p)), screened.get(p));
        }
      }
    }

    private Progress screen(Load load, Progress progress) {
      Plan plan = null;
      if (progress instanceof Progress.Surveyed surveyed) {
        plan = surveyed.plan();
      } else if (progress instanceof Progress.Done done
          && done.outcome() instanceof Outcome.Read read) {
        plan = read.plan();
      }
      Outcome instead = plan == null ? null : batch.screen().overrule(load, plan);
      return instead == null ? progress : new Progress.Done(instead);
    }

    private void keep(ReadTask.Result result) {
      appended.addAll(result.appended());
      replacing.addAll(result.replacing());
    }

    private void discard(List<DataFile> files) {
      resources.dataFiles(layout).discard(files);
    }

    private void advance(List<Piece> pieces, Progress progress) {
      Load load = pieces.get(0).load();
      if (progress instanceof Progress.Drifted drifted) {
        wantedBy.putAll(load.file().path(), drifted.wanted());
        newlyWanted.addAll(drifted.wanted());
        pending.addAll(pieces);
      } else if (progress instanceof Progress.Surveyed surveyed) {
        surveyed.parts().forEach(part -> pending.add(new Piece(load, surveyed.plan(), part)));
      } else {
        ended.put(load.file().path(), progress);
      }
    }
  }
}
