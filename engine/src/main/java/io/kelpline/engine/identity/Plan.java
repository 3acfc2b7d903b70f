package io.kelpline.engine.identity;

import static java.util.Objects.requireNonNull;

import io.kelpline.checkpoint.Content;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.engine.spec.IngestOptions;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a version is, beside what was loaded before, and so which of its rows to write.
 *
 * @param continued the loaded content that it is, or begins with
 * @param displaced other content under its name, whose rows must go
 */
public record Plan(
    Kind kind,
    long digest,
    @Nullable Long lastBlockSeed,
    @Nullable FileRecord continued,
    @Nullable FileRecord displaced)
    implements Serializable {
  /** How the version relates to loaded content. */
  public enum Kind {
    NEW,
    /** The same bytes: nothing to write. */
    SAME,
    /** Grown from the end of a row: only the new bytes are parsed. */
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

  /** Decides from content alone. */
  public static Plan of(Load load, Digests digests, IngestOptions.OnChange onChange) {
    long size = load.file().size();
    long digest = requireNonNull(digests.byLength().get(size));
    Long seed = digests.lastBlockSeed();
    if (load.intent() == Load.Intent.RELOAD) {
      return new Plan(Kind.REDO, digest, seed, load.samePath(), null);
    }
    if (load.intent() == Load.Intent.ADOPT) {
      return new Plan(Kind.ADOPTED, digest, seed, load.sameOrigin(), null);
    }
    FileRecord replaceable = onChange == IngestOptions.OnChange.REPLACE ? load.samePath() : null;
    for (FileRecord earlier : load.predecessors()) {
      Content content = requireNonNull(earlier.content());
      if (earlier.size() > 0
          && Objects.equals(digests.byLength().get(earlier.size()), content.digest())) {
        Kind grown = content.resumable() ? Kind.TAIL : Kind.REDO;
        return new Plan(
            earlier.size() == size ? Kind.SAME : grown,
            digest,
            seed,
            earlier,
            earlier.equals(replaceable) ? null : replaceable);
      }
    }
    if (load.refusal() != null
        || (onChange == IngestOptions.OnChange.IGNORE && load.samePath() != null)) {
      return new Plan(Kind.IGNORED, digest, seed, null, null);
    }
    return new Plan(Kind.NEW, digest, seed, null, replaceable);
  }

  public boolean needsParsing() {
    return kind != Kind.SAME && kind != Kind.IGNORED;
  }

  /** Where the rows that are wanted begin. */
  public long start() {
    return kind == Kind.TAIL ? requireNonNull(continued).size() : 0;
  }

  /** Whether rows leave the table for this file, which puts it in a commit of its own kind. */
  public boolean removesRows() {
    return kind == Kind.REDO || displaced != null;
  }

  Content content(boolean resumable, List<RowSet> rowSets) {
    return new Content(digest, lastBlockSeed, resumable, rowSets);
  }
}
