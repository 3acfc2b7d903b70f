package io.kelpline.tables.delta;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableUpkeep;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/** Also what is Delta's own and the same on every kind of storage. */
class LocalDeltaSinkTest extends DeltaSinkContract {
  @Override
  protected String newLocation() {
    return scratch.resolve("a table: 100%").toString();
  }

  @Test
  void aCommitReadsNoEarlierCommit() throws IOException {
    start(layout("id BIGINT"));
    commit(adding(1));
    try (var out = fileSystem().create(commitFile(1), /* overwrite= */ true)) {
      out.writeBytes("not JSON");
    }

    commit(adding(2));

    assertThat(sink.current().number()).isEqualTo(3);
  }

  @Test
  void aCheckpointIsTakenUpAlthoughACommitOvertookTheReadingOfIt() throws Exception {
    start(layout("id BIGINT"));
    for (long id = 0; !upkeep(new ReentrantLock()).isDue(); id++) {
      commit(id == 0 ? adding(id) : TableChange.none(sink.current()));
    }
    TableChange overtaking = adding(1);
    TableUpkeep upkeep =
        upkeep(
            new ReentrantLock() {
              @Override
              public void lock() {
                commit(overtaking);
                super.lock();
              }
            });

    upkeep.compact();
    // Only the checkpoint can tell of the first file now.
    fileSystem().delete(commitFile(2), false);
    commit(adding(2));

    assertThat(upkeep.isDue()).isFalse();
    assertThat(sink.current().countFiles()).isEqualTo(3);
    assertThat(idsReadIndependently()).containsExactlyInAnyOrder(0L, 1L, 2L);
  }

  @Test
  void underColumnMappingFilesFitOnlyWithTheSamePhysicalNamesAndIds() {
    TableLayout plain = layout("a INT");
    TableLayout mapped = widen(plain.withColumnMapping(), "a INT, `b c` INT");
    String wider = "a INT, `b c` INT, d INT";

    assertThat(mapped.takesFilesOf(plain)).isFalse();
    assertThat(widen(mapped, wider).takesFilesOf(widen(mapped, wider))).isFalse();
    assertThat(widen(plain, "a INT, x INT, d INT").takesFilesOf(widen(plain, "a INT, d INT")))
        .isTrue();
  }

  @Test
  void filesFitANotNullColumnOnlyIfTheyWereWrittenUnderIt() {
    TableLayout strict = ofAnotherWriter("a INT, b INT NOT NULL");

    assertThat(strict.takesFilesOf(ofAnotherWriter("a INT"))).isFalse();
    assertThat(strict.takesFilesOf(ofAnotherWriter("a INT, b INT"))).isFalse();
    assertThat(strict.takesFilesOf(ofAnotherWriter("b INT NOT NULL"))).isTrue();
    assertThat(ofAnotherWriter("a INT, b INT").takesFilesOf(strict)).isTrue();
  }

  private static TableLayout ofAnotherWriter(String columns) {
    return new DeltaLayout(StructType.fromDDL(columns), List.of(), Map.of());
  }
}
