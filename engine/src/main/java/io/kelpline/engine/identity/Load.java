package io.kelpline.engine.identity;

import static java.util.Objects.requireNonNull;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A version to read, with the loaded content that it may continue.
 *
 * @param sequence its place in the path's history
 * @param sameOrigin content of the same origin, which may be at another path
 * @param samePath the content last loaded under this name
 * @param refusal why it is skipped, unless it continues {@code sameOrigin}
 * @param prefixProven the store has shown that it begins with {@link #provablePrefix}
 */
public record Load(
    Notice.File notice,
    long sequence,
    @Nullable FileRecord sameOrigin,
    @Nullable FileRecord samePath,
    Intent intent,
    @Nullable String refusal,
    boolean prefixProven)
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

  public FileStore.Pin pin() {
    return notice.growing() ? FileStore.Pin.PREFIX : FileStore.Pin.EXACT;
  }

  /** In the order in which to try them: a rotated log keeps its origin, but not its name. */
  public List<FileRecord> predecessors() {
    return Stream.of(sameOrigin, refusal == null ? samePath : null)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Loaded content whose bytes need not be read again, if the store can show them unchanged. */
  public Optional<FileRecord> provablePrefix() {
    return Optional.ofNullable(sameOrigin)
        .filter(earlier -> intent == Intent.LOAD && earlier.size() <= file().size())
        .filter(earlier -> requireNonNull(earlier.content()).lastBlockSeed() != null);
  }

  public Load withPrefixProven() {
    return new Load(notice, sequence, sameOrigin, samePath, intent, refusal, true);
  }

  /** How many bytes will have to be parsed, as far as is known before reading. */
  public long newBytes() {
    long size = file().size();
    return provablePrefix()
        .filter(earlier -> prefixProven)
        .filter(earlier -> earlier.size() == size || requireNonNull(earlier.content()).resumable())
        .map(earlier -> size - earlier.size())
        .orElse(size);
  }
}
