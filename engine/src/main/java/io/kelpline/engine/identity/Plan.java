package io.kelpline.engine.identity;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.Content;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Hold;
import io.kelpline.checkpoint.Reason;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.engine.spec.IngestOptions.OnChange;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a version is, beside what was loaded before, and so which of its rows to write.
 *
 * @param continued the loaded content that it is, begins with or extends; if it is held, the held
 *     version with the same bytes whose place it takes
 * @param displaced other content, whose rows must go
 * @param reason why it is ignored or held; for a new one, what its record should say
 * @param hold set if it is held
 */
public record Plan(
    Kind kind,
    long digest,
    @Nullable Long lastBlockSeed,
    @Nullable FileRecord continued,
    List<Displacement> displaced,
    @Nullable Reason reason,
    @Nullable Hold hold)
    implements Serializable {

  private static final Reason CHANGE_IGNORED =
      new Reason(
          Cause.CHANGE_IGNORED, "other content was loaded under this name (onChange=ignore)");

  /** How the version relates to loaded content. */
  public enum Kind {
    NEW,
    /** The same bytes: nothing to write. */
    SAME,
    /** Grown from the end of a row: only the new bytes are parsed. */
    TAIL,
    /** Grown from the middle of a row, or to be reloaded: its rows replace the old ones. */
    REDO,
    /** Grown like that, where rows cannot be replaced: it is parsed whole for those that follow. */
    RESUMED,
    /** It is skipped. */
    IGNORED,
    /** Its rows are in the table already. */
    ADOPTED,
    /** It is, or begins with, content that an operator has unloaded. */
    KEPT_OUT,
    /** It may repeat an earlier delivery, and is not parsed until the ledger has been asked. */
    UNDECIDED,
    /** It holds every row of the delivery before, and only its other rows were kept. */
    EXTENDS,
    /** Its bytes are kept until an operator says what it is. */
    HELD
  }

  /** Decides from content alone. */
  public static Plan of(Load load, Digests digests) {
    long digest = requireNonNull(digests.byLength().get(load.file().size()));
    Terms terms = load.terms();
    var plan =
        new Plan(Kind.NEW, digest, digests.lastBlockSeed(), null, terms.replaceable(), null, null);
    if (load.intent() == Load.Intent.RELOAD) {
      return plan.as(Kind.REDO, load.samePath());
    }
    if (load.intent() == Load.Intent.ADOPT || load.intent() == Load.Intent.ADOPT_ANYWAY) {
      return plan.displacing(List.of()).as(Kind.ADOPTED, load.sameOrigin());
    }
    for (FileRecord earlier : load.predecessors()) {
      if (isContinued(earlier, load, digests)) {
        return plan.continuing(load, earlier);
      }
    }
    return plan.continuingNothing(load);
  }

  private Plan continuingNothing(Load load) {
    Terms terms = load.terms();
    if (load.refusal() != null) {
      return ignored(new Reason(Cause.OTHER_FORMAT, load.refusal()));
    }
    FileRecord samePath = load.samePath();
    if (terms.onChange() == OnChange.IGNORE
        && (terms.held() != null || (samePath != null && RecordRules.hasRows(samePath)))) {
      return ignored(CHANGE_IGNORED);
    }
    return terms.comesAgain() ? as(Kind.UNDECIDED, null) : this;
  }

  /** For a file whose content is not of the table's format. Its digest is of no use. */
  public static Plan ofOtherFormat(String why) {
    return new Plan(
        Kind.IGNORED, 0, null, null, List.of(), new Reason(Cause.OTHER_FORMAT, why), null);
  }

  private static boolean isContinued(FileRecord earlier, Load load, Digests digests) {
    Content content = requireNonNull(earlier.content());
    if (earlier.size() == 0
        || !Objects.equals(digests.byLength().get(earlier.size()), content.digest())) {
      return false;
    }
    if (earlier.goneAt() == null || content.resumable() || earlier.size() == load.file().size()) {
      return true;
    }
    // By its birth time it is that very file, which has come back.
    if (load.file().createdAt() != null && RecordRules.mayBeOf(earlier, load.file())) {
      return true;
    }
    // A new file may happen to begin like a deleted one. But a rotated log's old name can be
    // recorded as deleted before its new one rests, and its origin and whole rows give it away.
    return !earlier.path().equals(load.file().path())
        && (earlier.rows() > 1 || content.rowSets().size() > 1);
  }

  /** This version as one that begins with all of an earlier one's bytes. */
  public Plan continuing(Load load, FileRecord earlier) {
    if (load.intent() == Load.Intent.RETRY && RecordRules.hasCause(earlier, Cause.UNLOADED)) {
      return as(Kind.REDO, earlier);
    }
    if (earlier.isKeptOut()) {
      return displacing(List.of()).as(Kind.KEPT_OUT, earlier);
    }
    Kind grown = requireNonNull(earlier.content()).resumable() ? Kind.TAIL : Kind.REDO;
    return as(earlier.size() == load.file().size() ? Kind.SAME : grown, earlier);
  }

  /**
   * For a table that cannot take rows back. Where a file is one row, that cannot be resumed, and
   * the grown file is other content.
   */
  public Plan keepingEarlierRows(Load load, boolean isOneRow) {
    if (kind != Kind.REDO || !removesRows()) {
      return this;
    }
    return isOneRow ? as(Kind.NEW, null).continuingNothing(load) : as(Kind.RESUMED, continued);
  }

  public Plan as(Kind kind, @Nullable FileRecord continued) {
    List<Displacement> others =
        displaced.stream().filter(rows -> !rows.holder().equals(continued)).toList();
    return new Plan(kind, digest, lastBlockSeed, continued, others, null, null);
  }

  public Plan displacing(List<Displacement> rows) {
    return new Plan(kind, digest, lastBlockSeed, continued, rows, reason, hold);
  }

  public Plan because(Reason why) {
    return new Plan(kind, digest, lastBlockSeed, continued, displaced, why, hold);
  }

  public Plan ignored(Reason why) {
    return new Plan(Kind.IGNORED, digest, lastBlockSeed, null, List.of(), why, null);
  }

  /** See {@link Hold}. */
  public Plan held(Load load, Reason why, @Nullable String copyOf, List<RowSet> comparedWith) {
    var kept = new Hold(digest, load.file().modifiedAt(), copyOf, comparedWith);
    return new Plan(Kind.HELD, digest, lastBlockSeed, null, List.of(), why, kept);
  }

  /** In the place of a held version with the same bytes. */
  Plan heldAs(Load load, FileRecord same, List<RowSet> comparedWith) {
    Hold before = requireNonNull(same.hold());
    Plan held = held(load, requireNonNull(same.reason()), before.copyOf(), comparedWith);
    return new Plan(Kind.HELD, digest, lastBlockSeed, same, List.of(), held.reason, held.hold);
  }

  public boolean needsParsing() {
    return switch (kind) {
      case NEW, TAIL, REDO, RESUMED, ADOPTED, EXTENDS -> true;
      case SAME, IGNORED, KEPT_OUT, UNDECIDED, HELD -> false;
    };
  }

  /** Where the rows that are wanted begin. */
  public long start() {
    return kind == Kind.TAIL ? requireNonNull(continued).size() : 0;
  }

  /** Whether rows leave the table for this file, which puts it in a commit of its own kind. */
  public boolean removesRows() {
    return !displaced.isEmpty()
        || (kind == Kind.REDO && RecordRules.hasRows(requireNonNull(continued)));
  }

  /** The records that carrying it out changes, which must be as they are here. */
  public List<FileRecord> restsOn() {
    List<FileRecord> records = new ArrayList<>(Lists.transform(displaced, Displacement::holder));
    if (continued != null) {
      records.add(continued);
    }
    return records;
  }

  Content content(boolean resumable, List<RowSet> rowSets) {
    return new Content(digest, lastBlockSeed, resumable, rowSets);
  }
}
