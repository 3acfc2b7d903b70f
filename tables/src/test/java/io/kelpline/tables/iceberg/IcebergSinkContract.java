package io.kelpline.tables.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.KeyRanges;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableSinkContract;
import io.kelpline.tables.TableState;
import io.kelpline.tables.storage.HadoopSettings;
import io.kelpline.testkit.StockIceberg;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;

/** The contract for Iceberg, whose stock library plays the other engines. */
abstract class IcebergSinkContract extends TableSinkContract {

  @Override
  protected Map<String, String> tableOptions() {
    return Map.of("tableFormat", "iceberg");
  }

  Table stock() {
    return StockIceberg.open(table, options, hadoop);
  }

  TableMetadata metadata() throws IOException {
    return ((IcebergState) sink.latest().orElseThrow()).metadata();
  }

  @Override
  protected List<Long> idsReadIndependently() throws IOException {
    return StockIceberg.cells(stock(), "id").stream().map(Long::valueOf).toList();
  }

  @Override
  protected void appendAsAnotherWriter(DataFile file) throws IOException {
    stock().newFastAppend().appendFile(described(file)).commit();
  }

  org.apache.iceberg.DataFile described(DataFile file) throws IOException {
    return org.apache.iceberg.DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(file.path())
        .withFileSizeInBytes(file.size())
        .withRecordCount(KeyRanges.of(file, sink.current().layout()).rows())
        .build();
  }

  @Override
  protected Path anotherWritersFile() {
    return HadoopSettings.path(table.child("data/theirs.parquet"));
  }

  @Test
  void thePositionOutlastsItsSnapshotWhenAnotherEngineExpiresIt() throws Exception {
    start(layout("id BIGINT"));
    commit(adding(1));
    appendAsAnotherWriter(adding(2).adds().get(0));

    stock().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    TableState stored = anotherSink().latest().orElseThrow();
    assertThat(stock().snapshots()).hasSize(1);
    assertThat(stored.lastRecord()).isEqualTo(new RecordId(1, 1));
    assertThat(sink.rewindSinceLastRecord(stored)).isEmpty();
    commit(adding(3));
    assertThat(idsReadIndependently()).containsExactlyInAnyOrder(1L, 2L, 3L);
  }

  @Test
  void aRollbackStopsTheDriverUnlessItUndoesOnlyAnotherWritersCommit() throws Exception {
    start(layout("id BIGINT"));
    long fenced = stock().currentSnapshot().snapshotId();
    commit(adding(1));
    long loaded = stock().currentSnapshot().snapshotId();
    appendAsAnotherWriter(adding(2).adds().get(0));
    sink.refresh();

    stock().manageSnapshots().rollbackTo(loaded).commit();
    commit(adding(3));
    assertThat(idsReadIndependently()).containsExactlyInAnyOrder(1L, 3L);

    stock().manageSnapshots().rollbackTo(fenced).commit();
    assertThatThrownBy(() -> commit(adding(4)))
        .hasMessageContaining("taken back (to its snapshot " + fenced);
  }

  @Test
  void partitionsCanChangeUntilTheFirstRowsAndOldSnapshotsTakeTheirSchemasAlong() throws Exception {
    options = options.with("maxSnapshots", "2");
    sink = anotherSink();
    start(layout("id BIGINT", "day(at)", "region"));
    TableLayout other =
        sink.current().layout().partitionedBy(List.of("at", "bucket(4, id)"), schema("id BIGINT"));

    commit(new TableChange(sink.current(), other, List.of(), List.of()));
    commit(adding(sink.current().layout(), row(1, UTF8String.fromString("noon"))));

    assertThat(stock().specs()).hasSize(1);
    assertThat(stock().schemas()).hasSize(1);
    assertThat(stock().snapshots()).hasSize(2);
    assertThat(stock().spec().fields())
        .map(field -> field.transform().toString())
        .containsExactly("identity", "bucket[4]");
    assertThat(StockIceberg.cells(stock(), "id", "at")).containsExactly("1|noon");
  }

  @Test
  void ofDriversThatFenceAtTheSameMomentExactlyOneWins() throws Exception {
    sink.create(layout("id BIGINT"));
    List<TableSink> rivals = List.of(sink, anotherSink(), anotherSink());
    ExecutorService threads = Executors.newFixedThreadPool(rivals.size());
    try {
      for (int epoch = 1; epoch <= 4; epoch++) {
        var together = new CyclicBarrier(rivals.size());
        List<Callable<Optional<RecordId>>> race = new ArrayList<>();
        for (TableSink rival : rivals) {
          var record = new RecordId(epoch, race.size());
          race.add(() -> fenceWithOthers(rival, record, together));
        }
        List<RecordId> winners = new ArrayList<>();
        for (Future<Optional<RecordId>> result : threads.invokeAll(race)) {
          result.get().ifPresent(winners::add);
        }
        assertThat(winners).containsExactly(sink.latest().orElseThrow().lastRecord());
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private static Optional<RecordId> fenceWithOthers(
      TableSink rival, RecordId record, CyclicBarrier together) throws Exception {
    TableChange change = TableChange.none(rival.latest().orElseThrow());
    together.await();
    try {
      rival.fence(change, record);
      return Optional.of(record);
    } catch (IOException lost) {
      return Optional.empty();
    }
  }
}
