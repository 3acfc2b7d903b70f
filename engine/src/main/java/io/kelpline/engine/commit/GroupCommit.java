package io.kelpline.engine.commit;

import static java.util.Objects.requireNonNull;

import io.kelpline.checkpoint.Change;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.Outages;
import io.kelpline.engine.commit.Rewrites.Rewrite;
import io.kelpline.engine.identity.Landed;
import io.kelpline.engine.read.SchemaDrafts;
import io.kelpline.engine.read.TaskResources;
import io.kelpline.engine.read.TaskSlots;
import io.kelpline.engine.read.VanishedFileException;
import io.kelpline.formats.Format;
import io.kelpline.formats.FormatOptions;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Commits whatever the lanes have finished. A downstream stream with {@code skipChangeCommits}
 * skips a commit that removes rows whole, so plain appends are never in one; and they never wait
 * while data files are rewritten, unless they need a wider type.
 */
public final class GroupCommit {
  /** More files than this would hold the lock for so long that a new file notices. */
  public static final int FILES_THAT_COMMIT_QUICKLY = 2_000;

  /**
   * The work that can be committed now, and the layout that its files need.
   *
   * @param tooWide has to wait until a column has been widened
   */
  private record Checked(
      List<Work> valid, List<Work> stale, List<Work> tooWide, TableLayout layout) {}

  private final Committer committer;
  private final TableSink table;
  private final TaskResources resources;
  private final SchemaDrafts drafts;
  private final Rewrites rewrites;
  private final ColumnWidener widener;
  private final SetAside setAside = new SetAside();
  private final Outages outages;
  private final CommitListener listener;
  private final CommitQueue appends;
  private final CommitQueue replacements;

  public GroupCommit(
      Committer committer,
      TaskResources resources,
      SchemaDrafts drafts,
      TaskSlots slots,
      Outages outages,
      Duration interval,
      CommitListener listener) {
    this.committer = committer;
    this.table = committer.table();
    this.resources = resources;
    this.drafts = drafts;
    rewrites = new Rewrites(committer, resources, slots);
    var rewriter = new TableRewriter(committer, resources, slots, outages);
    widener = new ColumnWidener(committer, drafts, rewriter, outages);
    this.outages = outages;
    this.listener = listener;
    appends = new CommitQueue(resources.spec().options(), interval);
    replacements = new CommitQueue(resources.spec().options(), interval);
  }

  /** Says how to have {@link #runAppends} and {@link #runReplacements} run when work has come. */
  public void wakeWith(Runnable forAppends, Runnable forReplacements) {
    appends.wakeWith(forAppends);
    replacements.wakeWith(forReplacements);
  }

  /** Never blocks. */
  public void submit(Work work) {
    (rewrites.areNeededFor(work) ? replacements : appends).add(work);
  }

  /** Waits until submitted work has ended, or has been set aside until a column is widened. */
  public void awaitTurn(Work work) throws InterruptedException {
    setAside.awaitOrEnd(work);
  }

  /** Pushes back on those who do not wait for their commits. */
  public void awaitRoom() throws InterruptedException {
    appends.awaitRoom();
    if (table.current().layout().keys().isPresent()) {
      replacements.awaitRoom();
    }
  }

  /** Before a stop. */
  public void stopPacing() {
    appends.stopPacing();
    replacements.stopPacing();
  }

  /** Runs until no work waits. */
  public void runAppends() throws InterruptedException {
    while (appends.hasWork()) {
      List<Work> group = appends.take();
      while (!group.isEmpty()) {
        group = commit(group, null);
      }
    }
  }

  /**
   * Removes and merges rows, and widens columns, until no work waits. One thread, as two would
   * rewrite the same data files.
   */
  public void runReplacements() throws InterruptedException {
    while (replacements.hasWork()) {
      List<Work> group = replacements.take();
      widener.widenFor(group);
      group.stream().filter(work -> !rewrites.areNeededFor(work)).forEach(appends::add);
      replace(group.stream().filter(rewrites::areNeededFor).toList());
    }
  }

  private void replace(List<Work> taken) throws InterruptedException {
    List<Work> group = taken;
    Lock shared = table.rewriteLock().readLock();
    while (!group.isEmpty()) {
      shared.lockInterruptibly();
      try {
        group = rewriteAndCommit(group);
      } finally {
        shared.unlock();
      }
    }
  }

  private List<Work> rewriteAndCommit(List<Work> group) {
    TableState base = table.current();
    // Checked again at the commit. Now it spares a rewrite for stale work, and gives its layout.
    Checked checked = committer.locked(() -> check(group, base.layout()));
    sendBack(checked);
    if (checked.valid.isEmpty()) {
      return List.of();
    }
    Rewrite rewrite;
    try {
      rewrite =
          outages.get(
              "remove rows from the table",
              table.location(),
              () ->
                  VanishedFileException.endingIt(
                      () -> rewrites.prepare(checked.valid, base, checked.layout)));
    } catch (VanishedFileException e) {
      e.awaitVersionAfter(base, table, outages);
      return checked.valid;
    }
    return commit(checked.valid, rewrite);
  }

  /** Returns the work that has to be tried again. */
  private List<Work> commit(List<Work> group, @Nullable Rewrite rewrite) {
    record Attempt(Checked checked, boolean committed) {}
    Attempt attempt =
        committer.locked(
            () -> {
              TableState current = table.current();
              Checked checked = check(group, current.layout());
              // A rewrite is for the whole group, stale work too.
              boolean possible =
                  rewrite == null
                      ? !checked.valid.isEmpty()
                      : checked.valid.size() == group.size()
                          && checked.layout.takesFilesOf(rewrite.layout());
              return new Attempt(checked, possible && tryCommit(checked, current, rewrite));
            });
    if (rewrite != null) {
      discard(attempt.committed ? rewrite.spent() : rewrite.written());
      if (attempt.committed) {
        rewrite.afterCommit().run();
      }
    }
    sendBack(attempt.checked);
    return attempt.committed ? List.of() : attempt.checked.valid;
  }

  private void sendBack(Checked checked) {
    for (Work work : checked.stale) {
      discard(work.files());
      work.committed().complete(false);
    }
    for (Work work : checked.tooWide) {
      setAside.add(work);
      replacements.add(work);
    }
  }

  private Checked check(List<Work> group, TableLayout current) {
    List<Work> valid = new ArrayList<>();
    List<Work> stale = new ArrayList<>();
    List<Work> tooWide = new ArrayList<>();
    TableLayout layout = current;
    // The ledger does not have this group's changes yet, and a move or a folder reserves no path.
    Set<String> written = new HashSet<>();
    for (Work work : group) {
      List<String> paths = group.size() == 1 ? List.of() : work.paths();
      Optional<TableLayout> fitting =
          work.files().isEmpty()
              ? Optional.of(layout)
              : drafts.fit(layout, requireNonNull(work.written()));
      if (fitting.isEmpty()
          || paths.stream().anyMatch(written::contains)
          || !work.decisions().stream().allMatch(each -> each.stillHolds().getAsBoolean())) {
        stale.add(work);
      } else if (fitting.get().equals(layout)
          || new WiderTypes(layout.schema(), fitting.get().schema()).isEmpty()) {
        valid.add(work);
        written.addAll(paths);
        layout = fitting.get();
      } else {
        tooWide.add(work);
      }
    }
    return new Checked(valid, stale, tooWide, layout);
  }

  private boolean tryCommit(Checked checked, TableState current, @Nullable Rewrite rewrite) {
    List<DataFile> adds = checked.valid.stream().flatMap(work -> work.files().stream()).toList();
    TableChange change =
        rewrite == null
            ? new TableChange(
                current,
                checked.layout,
                adds,
                List.of(),
                checked.valid.stream().flatMap(Work::sources).toList())
            : rewrite.with(adds, current, checked.layout);
    List<Change> settings = settingsFor(checked.valid);
    if (rewrite != null) {
      settings.addAll(rewrite.settings());
    }
    List<Landed> landed = new ArrayList<>();
    Committer.Changes changes =
        version -> {
          List<Change> all = new ArrayList<>(settings);
          Instant now = Instant.now();
          landed.clear();
          for (Work work : checked.valid) {
            for (Decision decision : work.decisions()) {
              decision.update().commit(work.readAt(), now, version, all, landed);
            }
          }
          return all;
        };
    if (!committer.commit(change, changes)) {
      return false;
    }
    listener.committed(landed, Instant.now());
    checked.valid.forEach(work -> work.committed().complete(true));
    return true;
  }

  /**
   * Only a file that loads gives the table its format and its first columns. One that a request has
   * had read as another format changes nothing.
   */
  private List<Change> settingsFor(List<Work> group) {
    LedgerView ledger = committer.ledger();
    List<Change> settings = new ArrayList<>();
    Optional<String> stored = ledger.setting(Settings.FORMAT);
    Optional<Format> named = resources.spec().options().find(FormatOptions.FORMAT);
    group.stream()
        .filter(Work::hasContent)
        .map(work -> requireNonNull(work.written()).format())
        .filter(format -> stored.isEmpty() || named.equals(Optional.of(format)))
        .map(Format::name)
        .findFirst()
        .filter(format -> !stored.equals(Optional.of(format)))
        .ifPresent(format -> settings.add(new Change.Setting(Settings.FORMAT, format)));
    if (Settings.awaitsFirstBatch(ledger) && group.stream().anyMatch(w -> !w.files().isEmpty())) {
      settings.add(new Change.Setting(Settings.FIRST_BATCH, Settings.DONE));
    }
    return settings;
  }

  private void discard(List<DataFile> files) {
    resources.dataFiles(table.current().layout()).discard(files);
  }
}
