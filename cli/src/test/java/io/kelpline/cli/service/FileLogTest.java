package io.kelpline.cli.service;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Reason;
import io.kelpline.checkpoint.Status;
import io.kelpline.checkpoint.Times;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.IngestMetrics;
import io.kelpline.engine.identity.Landed;
import io.kelpline.engine.identity.Occasion;
import io.kelpline.engine.operate.Advice;
import io.kelpline.testkit.LogLines;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.slf4j.event.Level;

/** What the log and the tally say of files. Periods end only when a test says so. */
class FileLogTest {
  private static final Instant AT = Instant.EPOCH;
  private static final String VERSION = "0123456789abcdef";

  private final LogLines lines = new LogLines();
  private final FileLog log = new FileLog(Level.INFO, new Advice(List.of("/table")));

  @AfterEach
  void close() {
    lines.close();
  }

  private static Landed file(String path, Status status, long rows, @Nullable Cause cause) {
    var file =
        new StoredFile(
            path, 1, VERSION, VERSION, null, null, AT, AT, StoredFile.Completeness.PROVEN);
    return new Landed(
        new Notice.File("file", file, Notice.FoundBy.EVENT, false, AT),
        Occasion.ANNOUNCED,
        new FileRecord(
            path,
            0,
            VERSION,
            VERSION,
            1,
            status,
            rows,
            0,
            cause == null ? null : new Reason(cause, "its reason"),
            new Times(AT, AT, AT, AT, AT),
            7,
            null,
            null));
  }

  @Test
  void aCommitIsToldInAUsersWordsWithCountsAndReasons() {
    log.committed(
        List.of(
            file("/new.csv", Status.LOADED, 3, null),
            file("/fixed.csv", Status.LOADED, 2, Cause.REPLACED),
            file("/export.csv", Status.LOADED, 1, Cause.EXTENDS),
            file("/done/a.csv", Status.LOADED, 50, Cause.RENAMED_FROM),
            file("/again.csv", Status.HELD, 0, Cause.OVERLAPS),
            file("/cut.csv", Status.FAILED, 0, Cause.UNREADABLE),
            file("/oops.csv", Status.SKIPPED, 0, Cause.UNLOADED)),
        AT);

    assertThat(lines.all())
        .containsExactly(
            "INFO replaced /fixed.csv: its reason",
            "INFO extended /export.csv: its reason",
            "WARN held /again.csv: its reason",
            "WARN failed /cut.csv: its reason",
            "INFO unloaded /oops.csv: its reason",
            "INFO Loaded 3 files with 6 rows, of which 1 file replaced and 1 file extended earlier rows; 1 moved; 1 unloaded; 1 held; 1 failed. The table is at version 7.");
  }

  @Test
  void aFloodMakesFewLinesThatStillCountEveryFileAndHideNoOtherKind() {
    List<Landed> commit =
        new ArrayList<>(Collections.nCopies(900, file("/a.csv", Status.LOADED, 1, null)));
    commit.addAll(Collections.nCopies(100, file("/b.csv", Status.FAILED, 0, Cause.UNREADABLE)));
    for (int i = 0; i < 100; i++) {
      log.committed(commit, AT);
    }
    log.committed(List.of(file("/c.csv", Status.HELD, 0, Cause.COPY)), AT);
    log.endPeriod();

    assertThat(lines.all())
        .hasSize(10 + 5 + 3)
        .endsWith(
            "WARN held /c.csv: its reason",
            "WARN failed 9,990 more files, which `kelpline files /table` lists. The last is /b.csv: its reason",
            "INFO Loaded 85,500 files with 85,500 rows; 1 held; 9,500 failed. The table is at version 7.");

    log.committed(List.of(file("/d.csv", Status.LOADED, 1, null)), AT);
    assertThat(lines.all()).endsWith("INFO Loaded 1 file with 1 row. The table is at version 7.");
  }

  @Test
  void anUnloadedFileIsNoTroubleAndAHeldOneIs() {
    var tally = new Tally();
    var metrics = new Metrics();
    var listeners = tally.andThen(new IngestMetrics(metrics));
    Series files = Series.named("files_total", "");

    listeners.committed(List.of(file("/oops.csv", Status.SKIPPED, 0, Cause.UNLOADED)), AT);
    assertThat(tally.needsALook()).isFalse();
    assertThat(metrics.counter(files.with("status", "skipped")).getCount()).isZero();
    assertThat(metrics.counter(files.with("status", "unloaded")).getCount()).isOne();

    listeners.committed(List.of(file("/again.csv", Status.HELD, 0, Cause.OVERLAPS)), AT);
    assertThat(tally.needsALook()).isTrue();
    assertThat(metrics.counter(files.with("status", "held")).getCount()).isOne();
  }
}
