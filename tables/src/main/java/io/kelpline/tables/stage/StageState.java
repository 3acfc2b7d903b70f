package io.kelpline.tables.stage;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.tables.KeyRanges;
import io.kelpline.tables.LiveFile;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableState;
import io.kelpline.tables.parquet.LiveRows;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;

/** A version of a stage. Its data files are the parts that the query may still ask for. */
record StageState(StageEntry entry, TableLayout layout, StageFolder folder) implements TableState {

  @Override
  public long number() {
    return entry.version();
  }

  @Override
  public String tableId() {
    return entry.id();
  }

  @Override
  public RecordId lastRecord() {
    return RecordId.of(entry.record());
  }

  @Override
  public boolean hasFiles() {
    return entry.lastWithRows() > 0;
  }

  @Override
  public long countFiles() throws IOException {
    return folder.partsOlderThan(Instant.MAX).size();
  }

  @Override
  public void forEachFile(FileVisitor visitor) {
    throw StageSink.hasNoTable();
  }

  @Override
  public LiveRows rowsOf(LiveFile file) {
    throw StageSink.hasNoTable();
  }

  @Override
  public Map<LiveFile, KeyRanges> keyRanges() {
    throw StageSink.hasNoTable();
  }
}
