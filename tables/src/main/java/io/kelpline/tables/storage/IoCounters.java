package io.kelpline.tables.storage;

import com.codahale.metrics.Counter;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.options.Option;

/** The counters of one file system and purpose, on the driver. Executors report to it. */
public final class IoCounters {
  /** Why bytes were moved. */
  public enum Purpose {
    INPUT,
    INTERMEDIATE,
    OUTPUT,
    CHECKPOINT
  }

  private final String fileSystem;
  private final Purpose purpose;
  private final Counter bytesRead;
  private final Counter reads;
  private final Counter bytesWritten;
  private final Counter writes;

  public IoCounters(Metrics metrics, String fileSystem, Purpose purpose) {
    this.fileSystem = fileSystem;
    this.purpose = purpose;
    bytesRead = metrics.counter(series("fs_read_bytes_total", "Bytes read."));
    reads = metrics.counter(series("fs_reads_total", "Files or ranges read."));
    bytesWritten = metrics.counter(series("fs_written_bytes_total", "Bytes written."));
    writes = metrics.counter(series("fs_writes_total", "Files written."));
  }

  private Series series(String name, String help) {
    return Series.named(name, help)
        .with("fs", fileSystem)
        .with("purpose", Option.spelling(purpose));
  }

  public void add(IoCount count) {
    bytesRead.inc(count.bytesRead());
    reads.inc(count.reads());
    bytesWritten.inc(count.bytesWritten());
    writes.inc(count.writes());
  }

  public IoCount total() {
    return new IoCount(
        bytesRead.getCount(), reads.getCount(), bytesWritten.getCount(), writes.getCount());
  }

  public String fileSystem() {
    return fileSystem;
  }

  public Purpose purpose() {
    return purpose;
  }
}
