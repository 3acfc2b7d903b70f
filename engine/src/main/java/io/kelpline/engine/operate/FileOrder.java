package io.kelpline.engine.operate;

import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.Status;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.engine.identity.Lineage;
import io.kelpline.engine.identity.Occasion;
import io.kelpline.engine.identity.Order;
import io.kelpline.engine.identity.RecordRules;
import io.kelpline.engine.identity.Unloading;
import io.kelpline.engine.read.Presence;
import io.kelpline.engine.schedule.Handover;
import io.kelpline.engine.schedule.Scheduler;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What an operator wants done with some files. Doing it twice does no harm.
 *
 * @param path a glob for the end of a file's path; null for all files
 * @param since with {@code until}: only versions that were committed between them
 * @param options those that hold for these files alone
 * @param heldOnly whether a retry leaves failed and skipped files as they are
 */
public record FileOrder(
    Kind kind,
    @Nullable String path,
    Instant since,
    Map<String, String> options,
    boolean heldOnly,
    Instant until) {

  /** What is asked. */
  public enum Kind {
    RETRY,
    RELOAD,
    UNLOAD
  }

  /** Sees the versions that an order is for; for an unload, with the count of the rows that go. */
  public interface Visitor {
    /** It is not possible if the version has to be read, and the store no longer has it. */
    void visit(FileRecord record, boolean possible) throws IOException;
  }

  private interface Found {
    void accept(FileRecord record, Occasion occasion, @Nullable Notice notice) throws IOException;
  }

  public void forEach(LedgerView ledger, FileStore store, Visitor visitor) throws IOException {
    find(ledger, store, (record, occasion, notice) -> visitor.visit(record, notice != null));
  }

  /** It is done when the handover has ended with none dropped. */
  public void submit(LedgerView ledger, FileStore store, Scheduler scheduler, Handover handover)
      throws IOException {
    Map<Occasion, List<Notice>> rounds = new EnumMap<>(Occasion.class);
    find(
        ledger,
        store,
        (record, occasion, notice) -> {
          List<Notice> round = rounds.computeIfAbsent(occasion, first -> new ArrayList<>());
          if (notice != null) {
            round.add(notice);
          }
          if (round.size() >= scheduler.roundSize()) {
            handover.submit(round, order(occasion));
            round.clear();
          }
        });
    rounds.forEach((occasion, round) -> handover.submit(round, order(occasion)));
  }

  private Order order(Occasion occasion) {
    return new Order(occasion, options, path, since, until);
  }

  private void find(LedgerView ledger, FileStore store, Found found) throws IOException {

    if (kind == Kind.UNLOAD) {
      findUnloads(ledger, store.source(), found);
      return;
    }
    if (kind == Kind.RETRY) {
      findHeld(ledger, store.source(), found);
    }
    if (!heldOnly) {
      findRereads(ledger, store, found);
    }
  }

  private void findUnloads(LedgerView ledger, Location source, Found found) throws IOException {
    Order order = order(Occasion.UNLOAD);
    Predicate<String> named = order.paths(source);
    try (var records = ledger.all()) {
      while (records.hasNext()) {
        FileRecord record = records.next();
        Optional<Unloading> unloading = Unloading.of(record, order, named, ledger);
        if (unloading.isPresent()) {
          found.accept(
              record.withRows(unloading.get().rows()),
              Occasion.UNLOAD,
              new Notice.Deleted(source.store(), record.path(), Instant.now()));
        }
      }
    }
  }

  private void findHeld(LedgerView ledger, Location source, Found found) throws IOException {
    Order order = order(Occasion.SETTLE);
    Predicate<String> named = order.paths(source);
    try (var records = ledger.held()) {
      while (records.hasNext()) {
        FileRecord held = records.next();
        if (order.covers(held) && named.test(held.path())) {
          found.accept(
              held, Occasion.SETTLE, RecordRules.noticeOf(held, source.store(), Instant.now()));
        }
      }
    }
  }

  private void findRereads(LedgerView ledger, FileStore store, Found found) throws IOException {
    Occasion occasion = kind == Kind.RETRY ? Occasion.RETRY : Occasion.RELOAD;
    Order order = order(occasion);
    Location source = store.source();
    Predicate<String> named = order.paths(source);
    try (var records = ledger.latestUnder(source.prefix(), "")) {
      while (records.hasNext()) {
        FileRecord latest = records.next();
        if (latest.goneAt() == null
            && order.covers(latest)
            && named.test(latest.path())
            && hasItsStatus(ledger, latest)) {
          found.accept(
              latest,
              // It has no rows to replace, and must not take those of an earlier delivery.
              RecordRules.isFilteredOut(latest) ? Occasion.RETRY : occasion,
              Presence.ofVersion(store, latest.path(), latest.version())
                  .map(
                      file ->
                          new Notice.File(
                              source.store(), file, Notice.FoundBy.SCAN, false, Instant.now()))
                  .orElse(null));
        }
      }
    }
  }

  private boolean hasItsStatus(LedgerView ledger, FileRecord latest) {
    if (kind == Kind.RELOAD) {
      // The latest record may be that of a reload that failed.
      return RecordRules.isFilteredOut(latest)
          || Lineage.contentAt(ledger, latest)
              .filter(
                  loaded ->
                      !loaded.isLeftOutOnPurpose() && loaded.version().equals(latest.version()))
              .isPresent();
    }
    // Files that were left out on purpose are taken only by name, and none whose copy has its rows.
    return latest.awaitsRetry()
        || (path != null
            && latest.status() == Status.SKIPPED
            && !RecordRules.hasCause(latest, Cause.DISPLACED));
  }
}
