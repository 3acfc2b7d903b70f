package io.kelpline.tables.delta;

import io.kelpline.ingest.table.AtomicLogStore;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableSinkContract;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Properties;

/** The contract for Delta, whose log is read and written here by the letter of its protocol. */
abstract class DeltaSinkContract extends TableSinkContract {
  private static final String LIVE_FILES =
      """
      WITH log AS (FROM read_json('%s/*.json', columns = {add: 'STRUCT(path TEXT)', remove: 'STRUCT(path TEXT)'}) %s)
      SELECT log.add.path FROM log WHERE log.add IS NOT NULL EXCEPT ALL SELECT log.remove.path FROM log
      """;

  /** DuckDB replays a copy of the log from its last checkpoint, and reads the live files. */
  @Override
  protected List<Long> idsReadIndependently() throws Exception {
    Path copy = Files.createTempDirectory(scratch, "copy");
    List<String> log =
        Arrays.stream(fileSystem().listStatus(HadoopSettings.path(table.child("_delta_log"))))
            .map(file -> file.getPath().getName())
            .sorted(Comparator.reverseOrder())
            .toList();
    String checkpoint = "";
    Files.writeString(copy.resolve("none.json"), "{}");
    for (String name : log) {
      if (name.endsWith(".checkpoint.parquet")) {
        Files.delete(copy.resolve(name.replace("checkpoint.parquet", "json")));
        checkpoint =
            "UNION ALL SELECT {path: c.add.path}, NULL FROM '%s' c WHERE c.add IS NOT NULL"
                .formatted(download("_delta_log/" + name, copy));
        break;
      }
      download("_delta_log/" + name, copy);
    }
    List<Long> ids = new ArrayList<>();
    for (String file : query(LIVE_FILES.formatted(copy, checkpoint))) {
      query("SELECT id FROM '%s'".formatted(download(file, copy)))
          .forEach(id -> ids.add(Long.valueOf(id)));
    }
    return ids;
  }

  private Path download(String name, Path folder) throws IOException {
    var from = HadoopSettings.path(table.child(name));
    try (InputStream in = fileSystem().open(from)) {
      return Files.write(folder.resolve(from.getName()), in.readAllBytes());
    }
  }

  private static List<String> query(String sql) throws Exception {
    var offline = new Properties();
    offline.setProperty("autoinstall_known_extensions", "false");
    List<String> values = new ArrayList<>();
    try (var duck = DriverManager.getConnection("jdbc:duckdb:", offline);
        var statement = duck.createStatement();
        var result = statement.executeQuery(sql)) {
      while (result.next()) {
        values.add(result.getString(1));
      }
    }
    return values;
  }

  @Override
  protected void appendAsAnotherWriter(DataFile file) throws IOException {
    String add =
        """
        {"add":{"path":"%s","partitionValues":{},"size":%d,"modificationTime":1,"dataChange":true}}\
        """
            .formatted(file.path(), file.size());
    new AtomicLogStore(hadoop)
        .write(
            commitFile(sink.latest().orElseThrow().number() + 1),
            List.of(add).iterator(),
            /* overwrite= */ false,
            hadoop);
  }

  org.apache.hadoop.fs.Path commitFile(long version) {
    return new DeltaLog(table, hadoop).commitFile(version);
  }
}
