package io.kelpline.engine.identity;

import static java.util.Objects.requireNonNull;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
 * @param plan set once the ledger has been asked about its digest
 */
public record Load(
    Notice.File notice,
    long sequence,
    @Nullable FileRecord sameOrigin,
    @Nullable FileRecord samePath,
    Intent intent,
    @Nullable String refusal,
    boolean prefixProven,
    Terms terms,
    @Nullable Plan plan)
    implements Serializable {
  /** Why it is read. */
  public enum Intent {
    LOAD,
    /** Like LOAD, and also if an operator had unloaded it. */
    RETRY,
    /** To replace the rows of {@code samePath}, though the bytes are the same. */
    RELOAD,
    /** To learn about a file whose rows a rebuilt ledger found in the table. */
    ADOPT,
    /** Like ADOPT, and also if it may have grown from versions that its rows do not add up to. */
    ADOPT_ANYWAY
  }

  /** Of a held version's kept bytes, beside the content that was loaded before it came. */
  public static Load ofHeld(Notice.File notice, @Nullable FileRecord before, Terms terms) {
    long sequence = requireNonNull(terms.held()).sequence();
    return new Load(notice, sequence, null, before, Intent.LOAD, null, false, terms, null);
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

  /** For bytes that proved to be loaded ones: they need no version of their own. */
  Load unrevised() {
    Notice.File plain = notice.about(file().unrevised());
    return new Load(
        plain, sequence, sameOrigin, samePath, intent, refusal, prefixProven, terms, plan);
  }

  public Load withPrefixProven() {
    return new Load(notice, sequence, sameOrigin, samePath, intent, refusal, true, terms, plan);
  }

  public Load withPlan(Plan decided) {
    return new Load(notice, sequence, sameOrigin, samePath, intent, refusal, false, terms, decided);
  }

  /**
   * The reader options that hold for it alone. They stay with its content, as that grows or moves.
   */
  public Map<String, String> options(Plan decided) {
    FileRecord from = terms.held() != null ? terms.held() : decided.continued();
    if (from == null
        || from.options().isEmpty()
        || (terms.held() == null && decided.kind() == Plan.Kind.EXTENDS)) {
      return terms.options();
    }
    Map<String, String> all = new HashMap<>(from.options());
    all.putAll(terms.options());
    return all;
  }

  /** Whether it has to be digested, parsed or kept. */
  public boolean needsBytes() {
    return plan == null
        || plan.needsParsing()
        || (plan.kind() == Plan.Kind.HELD && terms.held() == null);
  }

  /** How many bytes will have to be parsed, as far as is known before reading. */
  public long newBytes() {
    long size = needsBytes() ? file().size() : 0;
    if (!prefixProven) {
      return size;
    }
    return provablePrefix()
        .filter(earlier -> earlier.size() == size || requireNonNull(earlier.content()).resumable())
        .map(earlier -> size - earlier.size())
        .orElse(size);
  }
}
