package io.kelpline.engine.identity;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.Content;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Reason;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.checkpoint.Status;
import io.kelpline.core.notice.Notice;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a verdict, a read or a deletion means for the history and for the table's rows. */
public final class Consequences {
  private Consequences() {}

  /** Versions that were never read, which take their places in the history from a sequence on. */
  public static void ofStale(VersionChoice choice, long firstSequence, LedgerUpdate update) {
    long sequence = firstSequence;
    for (Notice.File notice : choice.stale()) {
      update.add(notice, Entries.gone(notice, sequence++, choice.fate()));
    }
  }

  public static void ofVerdict(
      Notice.File notice, long sequence, Verdict verdict, LedgerUpdate update) {
    if (verdict instanceof Verdict.Returned returned) {
      update.amend(returned.record());
    } else if (verdict instanceof Verdict.Skipped skipped) {
      update.add(notice, Entries.of(notice, sequence, Status.SKIPPED, skipped.reason()));
    } else if (verdict instanceof Verdict.Empty) {
      update.add(notice, Entries.of(notice, sequence, Status.EMPTY, null));
    }
  }

  /**
   * A file is gone from the store.
   *
   * @param losingRows the path's records whose rows go with it
   */
  public static void ofDeletion(
      FileRecord latest, List<FileRecord> losingRows, Instant now, LedgerUpdate update) {
    losingRows.forEach(update::removeRowsOf);
    update.amend((losingRows.isEmpty() ? latest : latest.withContent(null)).withGoneAt(now));
  }

  /**
   * A version was read.
   *
   * @param holdersAt see {@link Lineage#holdersAt}
   */
  public static void ofRead(
      Load load,
      Outcome outcome,
      Function<String, List<FileRecord>> holdersAt,
      LedgerUpdate update) {
    Notice.File notice = load.notice();
    if (outcome instanceof Outcome.Failed failed) {
      update.add(notice, Entries.of(notice, load.sequence(), Status.FAILED, failed.reason()));
    } else if (outcome instanceof Outcome.Gone gone) {
      update.add(notice, Entries.gone(notice, load.sequence(), gone.fate()));
    } else if (outcome instanceof Outcome.Read read) {
      FileRecord displaced = read.plan().displaced();
      if (displaced != null) {
        update.removeRowsOf(displaced);
      }
      update.add(notice, entry(load, read, holdersAt, update));
    }
  }

  private static FileRecord entry(
      Load load,
      Outcome.Read read,
      Function<String, List<FileRecord>> holdersAt,
      LedgerUpdate update) {
    FileRecord earlier = read.plan().continued();
    return switch (read.plan().kind()) {
      case NEW -> withRows(load, read, List.of(), null);
      case IGNORED ->
          Entries.of(
              load.notice(),
              load.sequence(),
              Status.SKIPPED,
              load.refusal() != null
                  ? new Reason(Cause.OTHER_FORMAT, load.refusal())
                  : new Reason(
                      Cause.CHANGE_IGNORED,
                      "other content was loaded under this name (onChange=ignore)"));
      case SAME -> same(load, requireNonNull(earlier), update);
      case TAIL ->
          withRows(
              load,
              read,
              handOver(requireNonNull(earlier), update),
              new Reason(Cause.GREW, "it grew; these are its new rows"));
      case REDO -> {
        update.removeRowsOf(requireNonNull(earlier));
        String why = load.intent() == Load.Intent.RELOAD ? "reloaded" : "it grew";
        yield withRows(
            load, read, List.of(), new Reason(Cause.REPLACED, why + "; its rows were replaced"));
      }
      case ADOPTED -> {
        FileRecord last = requireNonNull(earlier);
        List<RowSet> rowSets = new ArrayList<>();
        for (FileRecord piece : pieces(last, holdersAt.apply(last.path()), read.rows())) {
          rowSets.addAll(handOver(piece, update));
        }
        yield unchanged(
            load,
            new Reason(Cause.ADOPTED, "its rows were found in the table"),
            read.plan().content(read.resumable(), rowSets));
      }
    };
  }

  /**
   * The stand-ins that hold a file's rows, oldest first. If it grew, they are its version's and
   * those loaded just before under its name, up to its number of rows.
   */
  private static List<FileRecord> pieces(FileRecord last, List<FileRecord> holders, long rows) {
    Comparator<FileRecord> byTime = Comparator.comparing(record -> record.times().committedAt());
    Iterator<FileRecord> earlier =
        holders.stream()
            .filter(record -> RecordRules.isStandIn(record) && byTime.compare(record, last) < 0)
            .sorted(byTime.reversed())
            .iterator();
    List<FileRecord> pieces = new ArrayList<>(List.of(last));
    long found = last.rows();
    while (found < rows && earlier.hasNext()) {
      FileRecord piece = earlier.next();
      pieces.add(piece);
      found += piece.rows();
    }
    return found == rows ? Lists.reverse(pieces) : List.of(last);
  }

  private static List<RowSet> handOver(FileRecord earlier, LedgerUpdate update) {
    update.amend(earlier.withContent(null));
    return requireNonNull(earlier.content()).rowSets();
  }

  private static FileRecord withRows(
      Load load, Outcome.Read read, List<RowSet> earlierRows, @Nullable Reason reason) {
    List<RowSet> rowSets = new ArrayList<>(earlierRows);
    if (read.rows() > 0) {
      rowSets.add(new RowSet(load.file().path(), load.file().version()));
    }
    if (rowSets.isEmpty()) {
      return Entries.of(load.notice(), load.sequence(), Status.EMPTY, null);
    }
    Content content = read.plan().content(read.resumable(), rowSets);
    return read.rows() == 0
        ? unchanged(load, new Reason(Cause.GREW, "it grew, but by no row"), content)
        : Entries.of(
            load.notice(),
            load.sequence(),
            Status.LOADED,
            read.rows(),
            read.rescuedRows(),
            reason,
            content);
  }

  private static FileRecord same(Load load, FileRecord earlier, LedgerUpdate update) {
    String path = load.file().path();
    if (earlier.path().equals(path)) {
      update.amend(earlier.withContent(null));
      return unchanged(
          load,
          new Reason(Cause.SAME_BYTES, "the same bytes were loaded before"),
          earlier.content());
    }
    // The load moves to the new name, so that the history's rows still add up to the table's.
    update.amend(
        earlier
            .withContent(null)
            .withoutRows(Status.UNCHANGED, new Reason(Cause.RENAMED_TO, "renamed to " + path)));
    return Entries.of(
        load.notice(),
        load.sequence(),
        earlier.status(),
        earlier.rows(),
        earlier.rescuedRows(),
        new Reason(Cause.RENAMED_FROM, "renamed from " + earlier.path()),
        earlier.content());
  }

  private static FileRecord unchanged(Load load, Reason reason, @Nullable Content content) {
    return Entries.of(load.notice(), load.sequence(), Status.UNCHANGED, 0, 0, reason, content);
  }
}
