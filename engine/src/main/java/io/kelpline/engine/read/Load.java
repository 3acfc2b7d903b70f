package io.kelpline.engine.read;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A version to read, with the loaded content that it may continue.
 *
 * @param sequence its place in the path's history
 * @param sameOrigin content of the same origin, which may be at another path
 * @param samePath the content last loaded under this name
 * @param refusal why it is skipped, unless it continues {@code sameOrigin}
 */
public record Load(
    Notice.File notice,
    long sequence,
    @Nullable FileRecord sameOrigin,
    @Nullable FileRecord samePath,
    Intent intent,
    @Nullable String refusal)
    implements Serializable {

  /** Why it is read. */
  public enum Intent {
    LOAD,
    /** To replace the rows of {@code samePath}, though the bytes are the same. */
    RELOAD,
    /** To learn about a file whose rows a rebuilt ledger found in the table. */
    ADOPT
  }

  public StoredFile file() {
    return notice.file();
  }

  FileStore.Pin pin() {
    return notice.growing() ? FileStore.Pin.PREFIX : FileStore.Pin.EXACT;
  }

  /** In the order in which to try them: a rotated log keeps its origin, but not its name. */
  List<FileRecord> predecessors() {
    return Stream.of(sameOrigin, refusal == null ? samePath : null)
        .filter(Objects::nonNull)
        .toList();
  }
}
