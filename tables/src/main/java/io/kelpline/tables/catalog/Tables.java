package io.kelpline.tables.catalog;

import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.tables.TableFolders;
import io.kelpline.tables.TableOptions.TableFormat;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.iceberg.IcebergSink;
import io.kelpline.tables.stage.StageSink;
import io.kelpline.tables.stage.Stages;
import io.kelpline.tables.storage.HadoopSettings;
import io.kelpline.tables.storage.IoCount;
import io.kelpline.tables.storage.IoCounters;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The way to a table of any format. */
public final class Tables {

  private Tables() {}

  /** Does no I/O, so the table need not exist. What the sink writes is counted as output. */
  public static TableSink open(
      Location table, Options options, Configuration hadoop, IoCounters output) {
    return open(table, options, hadoop, output::add);
  }

  /** For readers: nothing is counted. */
  public static TableSink open(Location table, Options options, Configuration hadoop) {
    return open(table, options, hadoop, count -> {});
  }

  private static TableSink open(
      Location table, Options options, Configuration hadoop, Consumer<IoCount> output) {
    if (table.isInCatalog()) {
      FolderSink.requireFormat(TableFormat.ICEBERG, table, options);
      return new IcebergSink(table, options, hadoop, output);
    }
    return Stages.isStage(table)
        ? new StageSink(table, hadoop)
        : new FolderSink(table, options, hadoop, output);
  }

  /** The names of the tables directly in a folder or a namespace, which need not exist. */
  public static List<String> namesIn(Location folder, Options options) throws IOException {
    if (folder.isInCatalog()) {
      return IcebergSink.namesIn(folder, options);
    }
    Path path = HadoopSettings.path(folder);
    FileSystem files = path.getFileSystem(HadoopSettings.of(options));
    List<String> names = new ArrayList<>();
    if (files.exists(path)) {
      for (FileStatus entry : files.listStatus(path)) {
        if (entry.isDirectory() && TableFolders.formatIn(entry.getPath(), files).isPresent()) {
          names.add(entry.getPath().getName());
        }
      }
    }
    return names;
  }
}
