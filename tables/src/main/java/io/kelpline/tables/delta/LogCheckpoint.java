package io.kelpline.tables.delta;

import io.delta.kernel.internal.checkpoints.CheckpointMetaData;
import io.delta.kernel.internal.checkpoints.Checkpointer;
import io.delta.kernel.internal.util.FileNames;
import io.kelpline.ingest.table.AtomicLogStore;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;

/**
 * Writes a checkpoint of the table's log. Kernel's own call publishes its file even when reading
 * the log fails half way, and the table would lose every data file that it had not reached. So the
 * file is made locally, and published only whole.
 */
final class LogCheckpoint {
  private LogCheckpoint() {}

  /** Returns its size. */
  static long write(DeltaLog log, DeltaState version, Path scratch) throws IOException {
    var snapshot = version.snapshot();
    Path draft = Files.createDirectories(scratch).resolve(UUID.randomUUID() + ".parquet");
    try (var actions = new CheckpointActions(log.engine(), snapshot)) {
      DeltaLog.reading(
          () -> {
            log.engine().getParquetHandler().writeParquetFileAtomically("file:" + draft, actions);
            return true;
          });
      byte[] bytes = Files.readAllBytes(draft);
      String name =
          FileNames.checkpointFileSingular(snapshot.getLogPath(), version.number()).getName();
      try {
        AtomicLogStore.writeWhole(
            log.fileSystem(),
            HadoopSettings.path(log.location().child("_delta_log/" + name)),
            bytes,
            /* overwrite= */ false);
      } catch (FileAlreadyExistsException e) {
        // Another writer's serves as well.
        return 0;
      }
      new Checkpointer(snapshot.getLogPath())
          .writeLastCheckpointFile(
              log.engine(),
              new CheckpointMetaData(version.number(), actions.liveFiles(), Optional.empty()));
      return bytes.length;
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
