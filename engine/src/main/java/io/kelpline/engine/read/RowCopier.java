package io.kelpline.engine.read;

import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.LiveRows;
import io.kelpline.tables.parquet.RowWriter;
import io.kelpline.tables.storage.IoCount;
import java.io.IOException;
import java.util.List;

/**
 * Writes data files again without their dropped rows. Small ones are joined. A large one is not, so
 * that its keys keep their narrow range, and rows that change often stay in small files.
 */
public final class RowCopier {
  private static final long LARGE_BYTES = 512L << 10;
  // More would keep other work from a slot.
  private static final long MOST_TASK_BYTES = 32L << 20;

  private record Copy(TaskResources resources, TableLayout layout, List<LiveRows> sources)
      implements Task<Copied> {
    @Override
    public Copied run() throws IOException {
      DataFiles files = resources.dataFiles(layout);
      try (var writer = new RowWriter(files)) {
        for (LiveRows source : sources) {
          if (isLarge(source)) {
            source.copyAlone(files, writer);
          } else {
            source.copy(files, writer);
          }
        }
        return new Copied(writer.finish(), files.io());
      }
    }
  }

  private record Copied(List<DataFile> written, IoCount output) implements Task.Result {}

  private final TaskSlots slots;
  private final TaskResources resources;

  public RowCopier(TaskSlots slots, TaskResources resources) {
    this.slots = slots;
    this.resources = resources;
  }

  private static boolean isLarge(LiveRows source) {
    return source.file().size() >= LARGE_BYTES;
  }

  public List<DataFile> copy(List<LiveRows> sources, TableLayout layout)
      throws IOException, InterruptedException {
    long bytes = sources.stream().mapToLong(source -> source.file().size()).sum();
    boolean isQuick =
        sources.stream().filter(RowCopier::isLarge).count() < 2 && bytes < 8 * LARGE_BYTES;
    long rounds = isQuick ? 1 : slots.count() * (bytes / slots.count() / MOST_TASK_BYTES + 1);
    List<Copy> tasks =
        FileShares.divide(sources, LiveRows::file, LARGE_BYTES, bytes / rounds + 1).stream()
            .map(some -> new Copy(resources, layout, some))
            .toList();
    List<Copied> results =
        RowRemover.runOnTable(
            slots,
            "merge rows into " + resources.spec().table(),
            tasks,
            isQuick ? TaskSlots.Placement.DRIVER : TaskSlots.Placement.ANYWHERE);
    return results.stream().flatMap(result -> result.written().stream()).toList();
  }
}
