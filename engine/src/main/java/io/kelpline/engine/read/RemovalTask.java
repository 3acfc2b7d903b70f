package io.kelpline.engine.read;

import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.RowRemoval;
import io.kelpline.tables.parquet.RowWriter;
import io.kelpline.tables.storage.IoCount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** One Spark task that writes some data files again without certain rows. */
record RemovalTask(Workplace workplace, TableLayout layout, List<RowRemoval> removals)
    implements SparkJobs.Task<RemovalTask.Result> {

  /**
   * What the task did.
   *
   * @param rewritten the paths of the files that held such rows
   */
  record Result(List<String> rewritten, List<DataFile> written, IoCount output)
      implements SparkJobs.Counted {
    @Override
    public IoCount input() {
      return IoCount.NONE;
    }
  }

  @Override
  public Result run() throws IOException {
    DataFiles files = workplace.dataFiles(layout);
    List<String> rewritten = new ArrayList<>();
    try (var writer = new RowWriter(files)) {
      for (RowRemoval removal : removals) {
        if (removal.run(files, writer)) {
          rewritten.add(removal.file().path());
        }
      }
      return new Result(rewritten, writer.finish(), files.io());
    }
  }
}
