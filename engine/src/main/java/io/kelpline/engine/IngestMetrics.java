package io.kelpline.engine;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.Counter;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Status;
import io.kelpline.checkpoint.Times;
import io.kelpline.core.metrics.Latency;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.options.Option;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.identity.Landed;
import io.kelpline.engine.identity.Occasion;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What the job's commits add to the metrics. */
public final class IngestMetrics implements CommitListener {
  private static final String LATENCY_HELP = "From a file's completion to the commit of its rows.";
  private static final String STAGE_HELP =
      "The stages of kelpline_latency_seconds, for files that events announced.";

  private record Counts(Counter files, Counter bytes) {
    static Counts of(Metrics metrics, String status) {
      return new Counts(
          metrics.counter(
              Series.named("files_total", "File versions dealt with.").with("status", status)),
          metrics.counter(
              Series.named("file_bytes_total", "Size of those file versions in the store.")
                  .with("status", status)));
    }
  }

  private final Map<Status, Counts> byStatus = new EnumMap<>(Status.class);

  /** Apart from other skipped files, which raise an alert. */
  private final Counts unloaded;

  private final Map<Notice.FoundBy, Latency> latency = new EnumMap<>(Notice.FoundBy.class);
  private final Latency notify;
  private final Latency queue;
  private final Latency read;
  private final Latency commit;
  private final Counter rows;
  private final Counter rescuedRows;
  private final Counter foundByScan;
  private final Counter commits;
  private volatile Instant lastFileAt = Instant.now();

  public IngestMetrics(Metrics metrics) {
    for (Status status : Status.values()) {
      byStatus.put(status, Counts.of(metrics, Option.spelling(status)));
    }
    unloaded = Counts.of(metrics, "unloaded");
    for (Notice.FoundBy by : Notice.FoundBy.values()) {
      latency.put(
          by,
          metrics.latency(
              Series.named("latency_seconds", LATENCY_HELP).with("found_by", Option.spelling(by))));
    }
    Series stage = Series.named("stage_latency_seconds", STAGE_HELP);
    notify = metrics.latency(stage.with("stage", "notify"));
    queue = metrics.latency(stage.with("stage", "queue"));
    read = metrics.latency(stage.with("stage", "read"));
    commit = metrics.latency(stage.with("stage", "commit"));
    rows = metrics.counter(Series.named("rows_total", "Rows committed."));
    rescuedRows =
        metrics.counter(
            Series.named(
                "rescued_rows_total", "Rows committed with a value that could not be loaded."));
    foundByScan =
        metrics.counter(
            Series.named(
                "files_found_by_scan_total", "Loaded files that no event announced first."));
    commits = metrics.counter(Series.named("commits_total", "Batches committed."));
    metrics.gauge(
        Series.named(
            "since_last_file_seconds",
            "Time since the last file was dealt with, or since the start."),
        () -> Duration.between(lastFileAt, Instant.now()).toMillis() / 1000.0);
  }

  @Override
  public void committed(List<Landed> landed, Instant at) {
    commits.inc();
    for (Landed file : landed) {
      FileRecord record = file.record();
      Status status = file.effect();
      Counts counts =
          Effect.of(file) == Effect.UNLOADED ? unloaded : requireNonNull(byStatus.get(status));
      counts.files().inc();
      counts.bytes().inc(record.size());
      if (status == Status.LOADED) {
        rows.inc(record.rows());
        rescuedRows.inc(record.rescuedRows());
      }
      // The files of a retry or reload did not just arrive, and no scan found them.
      if (file.occasion() == Occasion.ANNOUNCED) {
        lastFileAt = at;
        if (status == Status.LOADED) {
          time(record.times(), file.notice().foundBy(), at);
        }
      }
    }
  }

  private void time(Times times, Notice.FoundBy foundBy, Instant at) {
    requireNonNull(latency.get(foundBy)).record(Duration.between(times.completedAt(), at));
    if (foundBy == Notice.FoundBy.SCAN) {
      foundByScan.inc();
      return;
    }
    notify.record(Duration.between(times.completedAt(), times.publishedAt()));
    queue.record(Duration.between(times.publishedAt(), times.admittedAt()));
    read.record(Duration.between(times.admittedAt(), times.readAt()));
    commit.record(Duration.between(times.readAt(), at));
  }
}
