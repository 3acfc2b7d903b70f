package io.kelpline.tables.stage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.tables.CommitResult;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.LoadedFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableState;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StageSinkTest {
  private static final Configuration HADOOP = HadoopSettings.of(Options.defaults());
  private static final StructType SCHEMA = StructType.fromDDL("id BIGINT");

  @TempDir Path folder;

  private StageSink open() {
    return new StageSink(Location.parse("TABLE", folder.toString()), HADOOP);
  }

  private StageSink started() throws IOException {
    StageSink sink = open();
    Optional<TableState> found = sink.latest();
    TableState tip =
        found.isPresent() ? found.get() : sink.create(sink.newLayout(SCHEMA, List.of()));
    sink.fence(TableChange.none(tip), new RecordId(tip.lastRecord().epoch() + 1, 0));
    return sink;
  }

  private DataFile part() throws IOException {
    String name = DataFile.OWN_PREFIX + UUID.randomUUID() + ".parquet";
    Files.writeString(folder.resolve(name), "rows");
    return new DataFile(name, Map.of(), 4, "");
  }

  private static TableChange adding(StageSink sink, DataFile... parts) {
    List<LoadedFile> files =
        Stream.of(parts).map(part -> new LoadedFile("/in/a", "v", 10, 0, 0)).toList();
    return new TableChange(
        sink.current(), sink.current().layout(), List.of(parts), List.of(), files);
  }

  private static RecordId next(StageSink sink) {
    return RecordId.of(sink.current().lastRecord().transactionVersion() + 1);
  }

  private static long commit(StageSink sink, DataFile... parts) {
    assertThat(sink.commit(adding(sink, parts), next(sink), version -> {}))
        .isInstanceOf(CommitResult.Committed.class);
    return sink.current().number();
  }

  private List<Long> queued() throws IOException {
    StageSink reader = open();
    var unused = reader.readQueue();
    return reader.queue().between(0, Long.MAX_VALUE).stream().map(StageEntry::version).toList();
  }

  @Test
  void aFencedDriverCannotCommitThoughItsVersionHasBeenDeleted() throws IOException {
    StageSink frozen = started();
    long withRows = commit(frozen, part());
    StageSink successor = started();
    for (int i = 0; i < 5; i++) {
      var unused = commit(successor);
    }
    successor.prune();
    assertThat(folder.resolve("log").toFile().list()).hasSize(3);

    DataFile late = part();
    assertThatThrownBy(() -> commit(frozen, late)).hasMessageContaining("has taken over");
    assertThat(queued()).containsExactly(withRows);
  }

  @Test
  void aCommitWhoseAnswerWasLostCountsOnce() throws IOException {
    StageSink sink = started();
    TableChange change = adding(sink, part());
    RecordId record = next(sink);
    var entry = ((StageState) sink.current()).entry().followedBy(change, record);
    new StageFolder(sink.location(), HADOOP).create(entry);

    assertThat(sink.commit(change, record, version -> {}))
        .isInstanceOf(CommitResult.Committed.class);
    assertThat(queued()).containsExactly(entry.version());
  }

  @Test
  void onlyReleasedAndUncommittedPartsAreDeleted() throws IOException {
    StageSink sink = started();
    DataFile released = part();
    DataFile kept = part();
    DataFile orphan = part();
    sink.queue().release(commit(sink, released));
    var unused = commit(sink, kept);
    sink.prune();
    assertThat(folder.resolve(released.path())).doesNotExist();
    assertThat(folder.resolve(orphan.path())).exists();

    var unusedSuccessor = started();
    assertThat(folder.resolve(orphan.path())).doesNotExist();
    assertThat(folder.resolve(kept.path())).exists();
  }

  @Test
  void readingAheadStopsAtOneBatch() throws Exception {
    StageSink sink = started();
    sink.queue().limitTo(new StageQueue.Amount(2, Long.MAX_VALUE));
    long second = commit(sink, part(), part());
    var waiter =
        new FutureTask<>(
            () -> {
              sink.awaitRoom();
              return true;
            });
    var thread = new Thread(waiter);
    thread.start();
    await().until(() -> thread.getState() == Thread.State.WAITING);

    assertThat(sink.queue().offer()).isEqualTo(second);
    assertThat(waiter.get()).isTrue();
  }

  @Test
  void formatOneOpensAndALaterOneIsRefused() throws IOException {
    String entry =
        """
        {"format":1,"id":"s","version":7,"record":4294967298,"previous":0,
         "schema":"{\\"type\\":\\"struct\\",\\"fields\\":[]}",
         "parts":[{"name":"kelpline-a.parquet","size":4}],
         "files":[{"path":"/in/a","version":"v","size":10,"modifiedAt":1,"completedAt":2}]}""";
    store(entry);
    assertThat(open().latest().orElseThrow().lastRecord()).isEqualTo(new RecordId(1, 2));
    assertThat(queued()).containsExactly(7L);

    store(entry.replace("\"format\":1", "\"format\":2"));
    assertThatThrownBy(open()::latest).hasMessageContaining("later Kelpline");
    store("{");
    assertThatThrownBy(open()::latest).hasMessageContaining("is damaged");
  }

  private void store(String entry) throws IOException {
    Path file =
        Files.createDirectories(folder.resolve("log")).resolve("000000000000000007.json.gz");
    try (var out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(entry.getBytes(UTF_8));
    }
  }
}
