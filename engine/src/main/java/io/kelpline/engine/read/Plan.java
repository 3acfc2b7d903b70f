package io.kelpline.engine.read;

import static java.util.Objects.requireNonNull;

import io.kelpline.checkpoint.Content;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.engine.spec.IngestOptions.OnChange;
import java.io.Serializable;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a version is, beside what was loaded before, and so which of its rows to write.
 *
 * @param continued the loaded content that it is, or begins with
 * @param displaced other content under its name, whose rows must go
 */
public record Plan(
    Kind kind, long digest, @Nullable FileRecord continued, @Nullable FileRecord displaced)
    implements Serializable {

  /** How the version relates to loaded content. */
  public enum Kind {
    NEW,
    /** The same bytes: nothing to write. */
    SAME,
    /** Grown from the end of a row: only the new bytes are read. */
    TAIL,
    /** Grown from the middle of a row, or to be reloaded: its rows replace the old ones. */
    REDO,
    /**
     * Other content under a name that is refused, or under a loaded one with {@code
     * onChange=ignore}.
     */
    IGNORED,
    /** Its rows are in the table already. */
    ADOPTED
  }

  /**
   * Decides from content alone.
   *
   * @param digests see {@link Digests#of}
   */
  static Plan of(Load load, Map<Long, Long> digests, OnChange onChange) {
    long size = load.file().size();
    long digest = requireNonNull(digests.get(size));
    if (load.intent() == Load.Intent.RELOAD) {
      return new Plan(Kind.REDO, digest, load.samePath(), null);
    }
    if (load.intent() == Load.Intent.ADOPT) {
      return new Plan(Kind.ADOPTED, digest, load.sameOrigin(), null);
    }
    FileRecord replaceable = onChange == OnChange.REPLACE ? load.samePath() : null;
    for (FileRecord earlier : load.predecessors()) {
      Content content = requireNonNull(earlier.content());
      if (earlier.size() > 0 && Objects.equals(digests.get(earlier.size()), content.digest())) {
        Kind grown = content.resumable() ? Kind.TAIL : Kind.REDO;
        return new Plan(
            earlier.size() == size ? Kind.SAME : grown,
            digest,
            earlier,
            earlier.equals(replaceable) ? null : replaceable);
      }
    }
    if (load.refusal() != null || (onChange == OnChange.IGNORE && load.samePath() != null)) {
      return new Plan(Kind.IGNORED, digest, null, null);
    }
    return new Plan(Kind.NEW, digest, null, replaceable);
  }

  boolean needsParsing() {
    return kind != Kind.SAME && kind != Kind.IGNORED;
  }

  /** Where the rows that are wanted begin. */
  long start() {
    return kind == Kind.TAIL ? requireNonNull(continued).size() : 0;
  }

  /** Whether rows leave the table for this file, which puts it in a commit of its own kind. */
  public boolean removesRows() {
    return kind == Kind.REDO || displaced != null;
  }
}
