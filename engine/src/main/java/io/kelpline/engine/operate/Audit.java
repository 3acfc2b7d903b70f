package io.kelpline.engine.operate;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.Outages;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.identity.Lineage;
import io.kelpline.engine.identity.RecordRules;
import io.kelpline.engine.read.Presence;
import io.kelpline.engine.reconcile.ListedPaths;
import io.kelpline.engine.reconcile.Walk;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.notifier.Completion;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Compares the store with the ledger. It changes nothing. */
public final class Audit {
  /** One disagreement. */
  public record Difference(String path, String version, String problem) {}

  private Audit() {}

  /**
   * Where the store and the ledger differ, up to a number of each kind.
   *
   * @param unknown complete files that the ledger has not dealt with
   * @param unremoved with {@code onDelete=remove}, deleted files that still have their rows
   * @param unlistable folders that could not be compared, each with the cause
   */
  public record StoreDifferences(
      List<StoredFile> unknown, List<FileRecord> unremoved, Map<String, String> unlistable) {}

  public static StoreDifferences compareStore(
      FileStore store, PipelineSpec spec, LedgerView ledger, Outages outages, int most)
      throws IOException, InterruptedException {
    Set<StoredFile> unknown = new LinkedHashSet<>();
    Consumer<Notice> collect =
        notice -> {
          if (notice instanceof Notice.File complete && !complete.growing()) {
            unknown.add(complete.file());
          }
        };
    var completion =
        new Completion(store, spec.filter(), spec.options(), Clock.systemUTC(), collect, () -> 1);
    var listed = new ListedPaths(ledger);
    Map<String, String> unlistable = new TreeMap<>();
    var compare =
        new Walk.Visitor() {
          @Override
          public void file(StoredFile file) throws IOException {
            var unusedLatest = listed.add(file);
            if (unknown.size() < most && !isKnown(ledger, file)) {
              completion.offer(file);
            }
          }

          @Override
          public void unlistable(String folder, IOException cause) {
            if (unlistable.size() < most) {
              unlistable.put(folder, Outages.describe(cause));
            }
          }
        };
    new Walk(store, spec.filter(), outages, compare).all();
    var unused = completion.finish();
    List<FileRecord> unremoved = new ArrayList<>();
    if (spec.removesDeletedRows() && !Presence.isEmpty(store)) {
      listed.forEachOther(
          store.source(),
          latest -> {
            if (isUnremoved(store, ledger, latest.path())) {
              unremoved.add(latest);
            }
            return unremoved.size() < most;
          });
    }
    return new StoreDifferences(List.copyOf(unknown), unremoved, unlistable);
  }

  /** Whether a loaded file is gone from the store, and the ledger has not noticed. */
  public static boolean isUnremoved(FileStore store, LedgerView ledger, String path)
      throws IOException {
    return ledger
            .latest(path)
            .filter(latest -> latest.goneAt() == null)
            .flatMap(latest -> Lineage.contentAt(ledger, latest))
            .isPresent()
        && Presence.isGone(store, path);
  }

  public static boolean isKnown(LedgerView ledger, StoredFile file) {
    return ledger
            .latest(file.path())
            .filter(
                latest ->
                    file.hasVersion(latest.version())
                        && RecordRules.settles(latest, latest.version()))
            .isPresent()
        || ledger
            .holderOf(file.origin())
            .filter(linked -> linked.version().equals(file.version()))
            .isPresent();
  }
}
