package io.kelpline.engine.identity;

import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Streams;
import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.checkpoint.Status;
import io.kelpline.core.store.StoredFile;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The ledger's answers about one version: all that a decision on it may rest on.
 *
 * @param latest the latest record of its path
 * @param samePath the content last loaded under that name
 * @param sameOrigin loaded content that it may be or continue, under any name
 * @param merges see {@link Lookup}
 */
public record Lineage(
    @Nullable FileRecord latest,
    @Nullable FileRecord samePath,
    @Nullable FileRecord sameOrigin,
    boolean merges) {
  private static final int RECENT = 100;

  /**
   * Asks a pipeline's ledger.
   *
   * @param freesInodes the pipeline deletes local files itself, so their inodes come back at once
   * @param rebuilt the ledger may hold stand-ins
   * @param merges a later delivery takes the place of rows, so an earlier one that comes back is
   *     new
   */
  public record Lookup(LedgerView ledger, boolean freesInodes, boolean rebuilt, boolean merges) {
    public Lineage of(StoredFile file) {
      return of(file, ledger.latest(file.path()).orElse(null));
    }

    /** With the path's latest record, which the caller has just read. */
    public Lineage of(StoredFile file, @Nullable FileRecord latest) {
      FileRecord samePath = latest == null ? null : contentAt(ledger, latest).orElse(null);
      FileRecord holder = holder(file);
      boolean isOvertaken =
          merges
              && holder != null
              && samePath != null
              && holder.path().equals(file.path())
              && holder.sequence() < samePath.sequence()
              && !RecordRules.isStandIn(holder);
      return new Lineage(latest, samePath, isOvertaken ? null : holder, merges);
    }

    private @Nullable FileRecord holder(StoredFile file) {
      return standIn(file)
          .or(() -> holderOf(file.origin()).filter(holder -> mayContinue(holder, file)))
          .orElse(null);
    }

    /** One that was left out unread cannot be continued, so any other comes first. */
    private Optional<FileRecord> holderOf(String origin) {
      Optional<FileRecord> last = ledger.holderOf(origin);
      return last.isEmpty() || RecordRules.hadContent(last.get())
          ? last
          : ledger.holdersOf(origin).stream()
              .filter(RecordRules::hadContent)
              .findFirst()
              .or(() -> last);
    }

    /** Equal files without an origin of their own share a version, so their names must agree. */
    private Optional<FileRecord> standIn(StoredFile file) {
      if (!rebuilt) {
        return Optional.empty();
      }
      return file.hasOwnOrigin()
          ? ledger.holderOf(file.version()).filter(RecordRules::isStandIn)
          : holdersAt(ledger, file.path()).stream()
              .filter(each -> RecordRules.isStandIn(each) && each.version().equals(file.version()))
              .findFirst();
    }

    /**
     * Inodes are reused at once. Birth times show that, but not within a tick of the kernel's
     * clock, and not every file system has them. Without one, where the other file is known to have
     * been deleted, equal bytes alone do not make this one that file.
     */
    private boolean mayContinue(FileRecord holder, StoredFile file) {
      if (!RecordRules.mayBeOf(holder, file)) {
        return false;
      }
      if (holder.path().equals(file.path()) || holder.version().equals(file.version())) {
        return true;
      }
      boolean grew = holder.size() < file.size();
      return file.createdAt() != null
          ? grew || !freesInodes
          : !freesInodes && (grew || holder.goneAt() == null);
    }
  }

  /** Whether content that it may continue has that version. */
  public boolean hasLoaded(String version) {
    return (samePath != null && samePath.version().equals(version))
        || (sameOrigin != null && sameOrigin.version().equals(version));
  }

  /** With what the file was renamed from, where its origin does not say. */
  public Lineage renamedFrom(@Nullable FileRecord former) {
    return former == null ? this : new Lineage(latest, samePath, former, merges);
  }

  /** The other name that this version's content was loaded under, if it may have moved from one. */
  public Optional<String> formerName(String path) {
    return Optional.ofNullable(sameOrigin).map(FileRecord::path).filter(name -> !name.equals(path));
  }

  /** The content last loaded under a name, unless it has moved on or its rows were removed. */
  public static Optional<FileRecord> contentAt(LedgerView ledger, FileRecord latest) {
    if (RecordRules.hadContent(latest) || latest.sequence() == 0) {
      return Optional.of(latest).filter(record -> record.content() != null);
    }
    return inHistory(ledger, latest.path(), all -> all.filter(RecordRules::hadContent).findFirst())
        .filter(record -> record.content() != null);
  }

  public static Set<String> recentVersions(LedgerView ledger, String path) {
    return inHistory(
        ledger,
        path,
        all -> all.limit(RECENT).map(FileRecord::version).collect(Collectors.toSet()));
  }

  /** A path's records that still stand for content, newest first. */
  public static List<FileRecord> holdersAt(LedgerView ledger, String path) {
    return inHistory(ledger, path, all -> all.filter(record -> record.content() != null).toList());
  }

  /** Whether the ledger still has these records just so. */
  public static boolean areAsTheyWere(LedgerView ledger, List<FileRecord> records) {
    return Multimaps.index(records, FileRecord::path).asMap().entrySet().stream()
        .allMatch(
            path -> {
              long oldest =
                  path.getValue().stream().mapToLong(FileRecord::sequence).min().orElseThrow();
              return inHistory(
                      ledger,
                      path.getKey(),
                      all ->
                          all.takeWhile(each -> each.sequence() >= oldest)
                              .collect(Collectors.toSet()))
                  .containsAll(path.getValue());
            });
  }

  /** The table version that last wrote rows under a path and version. A rename writes none. */
  public static Optional<Long> lastWritten(LedgerView ledger, RowSet set) {
    List<FileRecord> newestFirst;
    try (var history = ledger.history(set.path())) {
      newestFirst =
          Streams.stream(history).filter(record -> record.version().equals(set.version())).toList();
    }
    Long written = null;
    boolean wasAway = false;
    for (FileRecord record : Lists.reverse(newestFirst)) {
      // A record that was renamed away no longer says how it came: by a load, or back from there.
      boolean left = RecordRules.hasCause(record, Cause.RENAMED_TO);
      boolean loaded =
          record.status() == Status.LOADED && !RecordRules.hasCause(record, Cause.RENAMED_FROM);
      if (loaded || (left && !wasAway)) {
        written = record.tableVersion();
      }
      wasAway = left;
    }
    return Optional.ofNullable(written);
  }

  public static <T> T inHistory(
      LedgerView ledger, String path, Function<Stream<FileRecord>, T> query) {
    try (var history = ledger.history(path)) {
      return query.apply(Streams.stream(history));
    }
  }
}
