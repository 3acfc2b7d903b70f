package io.kelpline.tables.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delta.kernel.commit.CommitMetadata;
import io.delta.kernel.commit.CommitResponse;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.commit.DefaultFileSystemManagedTableOnlyCommitter;
import io.delta.kernel.internal.files.ParsedPublishedDeltaData;
import io.delta.kernel.internal.util.FileNames;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import io.kelpline.ingest.table.AtomicLogStore;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Writes a commit in one call to the store. Kernel's committer makes a second, for its size. */
final class LogCommitter extends DefaultFileSystemManagedTableOnlyCommitter {
  private final FileSystem fs;

  LogCommitter(FileSystem fs) {
    this.fs = fs;
  }

  @Override
  public CommitResponse commit(
      Engine engine, CloseableIterator<Row> actions, CommitMetadata commit) {
    validateProtocol(commit.getEffectiveProtocol());
    var lines = new ByteArrayOutputStream();
    while (actions.hasNext()) {
      lines.writeBytes(JsonUtils.rowToJson(actions.next()).getBytes(UTF_8));
      lines.write('\n');
    }
    String file = FileNames.deltaFile(commit.getDeltaLogDirPath(), commit.getVersion());
    try {
      AtomicLogStore.writeWhole(fs, new Path(file), lines.toByteArray(), /* overwrite= */ false);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new CommitResponse(
        ParsedPublishedDeltaData.forFileStatus(
            FileStatus.of(file, lines.size(), System.currentTimeMillis())));
  }
}
