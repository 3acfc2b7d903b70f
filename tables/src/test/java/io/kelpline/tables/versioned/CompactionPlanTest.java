package io.kelpline.tables.versioned;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import io.kelpline.tables.catalog.Tables;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A plan goes by the log alone, so these data files are only named in it. */
class CompactionPlanTest {
  private static final long MB = 1 << 20;

  @TempDir Path folder;

  @Test
  void smallFilesAreMergedIntoFilesOfAFewMegabytes() throws IOException {
    assertThat(plannedBytes(40, MB / 2)).hasSize(6).containsOnly(3 * MB);
  }

  @Test
  void theNewestOfThoseStayAsTheyAre() throws IOException {
    assertThat(plannedBytes(128 + 15, 3 * MB)).isEmpty();
  }

  @Test
  void olderOnesAreMergedIntoLargeFiles() throws IOException {
    assertThat(plannedBytes(128 + 32, 4 * MB)).containsExactly(128 * MB);
  }

  private List<Long> plannedBytes(int files, long bytesEach) throws IOException {
    Location table = Location.parse("TABLE", folder.toString());
    TableSink sink = Tables.open(table, Options.defaults(), HadoopSettings.of(Options.defaults()));
    TableState empty = sink.create(sink.newLayout(OwnColumns.SCHEMA, List.of()));
    List<DataFile> adds =
        IntStream.range(0, files)
            .mapToObj(
                n ->
                    new DataFile(
                        DataFile.OWN_PREFIX + n + ".parquet",
                        Map.of(),
                        bytesEach,
                        "{\"numRecords\":1}"))
            .toList();
    sink.fence(new TableChange(empty, empty.layout(), adds, List.of()), new RecordId(1, 0));
    return CompactionPlan.of(sink.current()).stream()
        .map(group -> group.stream().mapToLong(live -> live.file().size()).sum())
        .toList();
  }
}
