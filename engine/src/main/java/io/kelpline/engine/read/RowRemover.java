package io.kelpline.engine.read;

import com.google.common.collect.Lists;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.RowRemoval;
import io.kelpline.tables.parquet.RowWriter;
import io.kelpline.tables.storage.IoCount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Writes data files again without the rows that are to leave the table. */
public final class RowRemover {
  private record Rewrite(TaskResources resources, TableLayout layout, List<RowRemoval> removals)
      implements Task<Rewritten> {
    @Override
    public Rewritten run() throws IOException {
      DataFiles files = resources.dataFiles(layout);
      List<String> paths = new ArrayList<>();
      try (var writer = RowWriter.shared(files)) {
        for (RowRemoval removal : removals) {
          if (removal.run(files, writer)) {
            paths.add(removal.file().path());
          }
        }
        return new Rewritten(paths, writer.finish(), files.io());
      }
    }
  }

  /** The paths of the data files that held such rows, and the files that take their place. */
  private record Rewritten(List<String> paths, List<DataFile> written, IoCount output)
      implements Task.Result {}

  private final TaskSlots slots;
  private final TaskResources resources;

  public RowRemover(TaskSlots slots, TaskResources resources) {
    this.slots = slots;
    this.resources = resources;
  }

  /** The change that carries out a plan of {@link TableSink#planRemoval} for that version. */
  public TableChange carryOut(Map<LiveFile, RowRemoval> plan, TableState base)
      throws IOException, InterruptedException {
    List<RowRemoval> removals = List.copyOf(plan.values());
    List<Rewrite> tasks =
        Lists.partition(removals, removals.size() / slots.count() + 1).stream()
            .map(some -> new Rewrite(resources, base.layout(), new ArrayList<>(some)))
            .toList();
    Set<String> rewritten = new HashSet<>();
    List<DataFile> adds = new ArrayList<>();
    List<Rewritten> results =
        runOnTable(
            slots,
            "remove rows from " + resources.spec().table(),
            tasks,
            TaskSlots.Placement.ANYWHERE);
    for (Rewritten result : results) {
      rewritten.addAll(result.paths());
      adds.addAll(result.written());
    }
    List<LiveFile> removes =
        plan.keySet().stream().filter(live -> rewritten.contains(live.file().path())).toList();
    return new TableChange(base, base.layout(), adds, removes);
  }

  private record OnTable<R extends Task.Result>(Task<R> task) implements Task<R> {
    @Override
    public R run() throws IOException {
      return VanishedFileException.endingIt(task::run);
    }
  }

  /** Runs tasks that read the table itself. A crash is an outage: no input file is to blame. */
  static <R extends Task.Result, T extends Task<R>> List<R> runOnTable(
      TaskSlots slots, String what, List<T> tasks, TaskSlots.Placement placement)
      throws IOException, InterruptedException {
    try {
      return slots.<R, OnTable<R>>run(
          what,
          tasks.stream().map(task -> new OnTable<>(task)).toList(),
          placement,
          (task, crash) -> {
            throw crash;
          });
    } catch (TaskCrashedException e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
