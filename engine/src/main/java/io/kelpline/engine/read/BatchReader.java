package io.kelpline.engine.read;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.core.options.Options;
import io.kelpline.formats.Drift;
import io.kelpline.formats.Format;
import io.kelpline.formats.Phase;
import io.kelpline.formats.Schemas;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.delta.TableRules;
import io.kelpline.tables.parquet.RowRemoval;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.types.StructType;

/**
 * Reads a batch's files on the executors, in as many rounds as it takes: a file that brings new
 * columns is read again when the schema has them, and a large one is surveyed before its parts.
 */
public final class BatchReader {
  // Rounds of schema change after which a large file is looked at in full, and after which what
  // still does not fit is rescued.
  private static final int SAMPLED_DRIFTS = 2;
  private static final int MOST_DRIFTS = 6;
  // Opening a file costs about as much as parsing this many bytes.
  private static final long LOCAL_OPEN_COST = 4L << 10;
  private static final long REMOTE_OPEN_COST = 16L << 10;
  // Less work than this is not worth another task and another data file.
  private static final long LEAST_TASK_COST = 1L << 20;

  /**
   * A batch that is ready to commit.
   *
   * @param outcomes for each load, in order
   */
  public record Result(
      TableLayout layout,
      List<Outcome> outcomes,
      List<DataFile> appended,
      List<DataFile> replacing) {
    public boolean hasRows() {
      return !appended.isEmpty() || !replacing.isEmpty();
    }
  }

  private final SparkJobs jobs;
  private final Workplace workplace;

  public BatchReader(SparkJobs jobs, Workplace workplace) {
    this.jobs = jobs;
    this.workplace = workplace;
  }

  public Result read(List<Load> loads, Format format, TableLayout layout, Phase phase)
      throws IOException {
    return new Rounds(loads, format, layout, phase).run();
  }

  /** The change that takes these rows out of the table, as removed files and their stand-ins. */
  public TableChange without(Set<RowSet> unwanted, TableVersion table) throws IOException {
    TableRules.requireRowsRemovable(workplace.spec().table(), table.layout());
    Map<LiveFile, RowRemoval> plan = RowRemoval.plan(table, unwanted);
    List<RowRemoval> removals = List.copyOf(plan.values());
    List<RemovalTask> tasks =
        Lists.partition(removals, removals.size() / jobs.cores() + 1).stream()
            .map(some -> new RemovalTask(workplace, table.layout(), new ArrayList<>(some)))
            .toList();
    Set<String> rewritten = new HashSet<>();
    List<DataFile> adds = new ArrayList<>();
    for (RemovalTask.Result result : jobs.run(tasks)) {
      rewritten.addAll(result.rewritten());
      adds.addAll(result.written());
    }
    List<LiveFile> removes =
        plan.keySet().stream().filter(live -> rewritten.contains(live.file().path())).toList();
    return new TableChange(table, table.layout(), adds, removes);
  }

  private final class Rounds {
    private final List<Load> loads;
    private final Format format;
    private final Phase phase;
    private final Instant ingestedAt = Instant.now();
    // By path, of which a batch has one version.
    private final Map<String, Outcome> outcomes = new HashMap<>();
    private final List<DataFile> appended = new ArrayList<>();
    private final List<DataFile> replacing = new ArrayList<>();
    private final Set<StructType> wanted = new LinkedHashSet<>();
    private List<Piece> pending;
    private TableLayout layout;
    private int drifts;

    Rounds(List<Load> loads, Format format, TableLayout layout, Phase phase) {
      this.loads = loads;
      this.format = format;
      this.phase = phase;
      this.layout = layout;
      pending = new ArrayList<>(loads.stream().map(Piece::first).toList());
    }

    Result run() throws IOException {
      while (!pending.isEmpty()) {
        List<ReadTask> tasks = tasks();
        pending = new ArrayList<>();
        collect(tasks, jobs.run(tasks));
        if (!wanted.isEmpty()) {
          Options options = workplace.spec().options();
          layout =
              layout.widenedTo(
                  Schemas.merge(layout.schema(), List.copyOf(wanted), options, format, phase));
          wanted.clear();
          drifts++;
        }
      }
      List<Outcome> inOrder =
          loads.stream().map(load -> requireNonNull(outcomes.get(load.file().path()))).toList();
      return new Result(layout, inOrder, appended, replacing);
    }

    private List<ReadTask> tasks() {
      long openCost = workplace.spec().source().isLocal() ? LOCAL_OPEN_COST : REMOTE_OPEN_COST;
      List<Piece> small = pending.stream().filter(Piece::isSmall).toList();
      long total = small.stream().mapToLong(piece -> piece.bytes() + openCost).sum();
      long share = Math.max(LEAST_TASK_COST, total / jobs.cores() + 1);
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
        cost += piece.bytes() + openCost;
      }
      Drift later = drifts < MOST_DRIFTS ? Drift.FULL : Drift.RESCUE;
      Drift drift = drifts < SAMPLED_DRIFTS ? Drift.SAMPLE : later;
      return groups.stream()
          .map(
              group ->
                  new ReadTask(
                      workplace, layout, format, phase, drift, ingestedAt, jobs.cores(), group))
          .toList();
    }

    private void collect(List<ReadTask> tasks, List<ReadTask.Result> results) {
      Map<String, LargeFile> large = new LinkedHashMap<>();
      for (int t = 0; t < tasks.size(); t++) {
        List<Piece> pieces = tasks.get(t).pieces();
        ReadTask.Result result = results.get(t);
        Piece first = pieces.get(0);
        if (first.part() != null) {
          large
              .computeIfAbsent(first.load().file().path(), path -> new LargeFile())
              .add(first, result);
          continue;
        }
        keep(result);
        for (int p = 0; p < pieces.size(); p++) {
          advance(List.of(pieces.get(p)), result.progress().get(p));
        }
      }
      for (LargeFile file : large.values()) {
        Progress progress = file.progress();
        if (progress instanceof Outcome.Read) {
          file.results().forEach(this::keep);
        } else {
          workplace.dataFiles(layout).discard(file.dataFiles());
        }
        advance(file.pieces(), progress);
      }
    }

    private void keep(ReadTask.Result result) {
      appended.addAll(result.appended());
      replacing.addAll(result.replacing());
    }

    private void advance(List<Piece> pieces, Progress progress) {
      if (progress instanceof Progress.Drifted drifted) {
        wanted.addAll(drifted.wanted());
        pending.addAll(pieces);
      } else if (progress instanceof Progress.Surveyed surveyed) {
        Load load = pieces.get(0).load();
        surveyed.parts().forEach(part -> pending.add(new Piece(load, surveyed.plan(), part)));
      } else {
        outcomes.put(pieces.get(0).load().file().path(), (Outcome) progress);
      }
    }
  }
}
