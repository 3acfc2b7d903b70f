package io.kelpline.ingest;

import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.KelplineException;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.pending.PendingFile;
import io.kelpline.core.pending.PendingFiles;
import io.kelpline.engine.TableDriver;
import io.kelpline.engine.identity.RecordRules;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.ingest.stream.NoticeRouter;
import io.kelpline.ingest.stream.Subscription;
import io.kelpline.notifier.PathFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers one pipeline's pending files from the notifier, the topic, the scans and the lanes. */
final class OnTheirWay {
  /** In a larger backlog, the few that have landed make no difference. */
  private static final int MOST_LOOKED_UP = 10_000;

  private record Feed(Subscription subscription, NoticeRouter router) {}

  private final PipelineSpec spec;
  private final PathFilter filter;
  private final TableDriver driver;
  private final PendingFiles files = new PendingFiles(this::gather);
  private volatile PendingFiles announcing = PendingFiles.none();
  private volatile @Nullable Feed feed;

  OnTheirWay(PipelineSpec spec, TableDriver driver, Metrics metrics) {
    this.spec = spec;
    this.filter = spec.filter();
    this.driver = driver;
    files.addGauges(
        metrics, () -> Optional.ofNullable(feed).map(from -> from.router().unread()).orElse(0L));
  }

  PendingFiles files() {
    return files;
  }

  void add(PendingFiles ofNotifier) {
    announcing = ofNotifier;
  }

  void add(Subscription subscription, NoticeRouter router) {
    feed = new Feed(subscription, router);
  }

  /** In the order of a file's way, so that one which moves on meanwhile is not missed. */
  private Stream<PendingFile> gather() {
    List<PendingFile> all = new ArrayList<>();
    announcing
        .under(spec.source().prefix())
        .filter(file -> filter.accepts(file.path()))
        .forEach(all::add);
    Optional.ofNullable(feed).ifPresent(from -> from.subscription().pending().forEach(all::add));
    driver.engine().ifPresent(engine -> engine.reconciler().pending().forEach(all::add));
    driver.engine().ifPresent(engine -> engine.scheduler().pending().forEach(all::add));
    if (all.size() <= MOST_LOOKED_UP) {
      try {
        driver
            .committer()
            .ifPresent(owner -> all.removeIf(file -> hasLanded(file, owner.ledger())));
      } catch (IllegalStateException | KelplineException ledgerClosedOrDamaged) {
        // The pipeline is stopping, and will say why.
      }
    }
    return all.stream();
  }

  /** A notifier and a scan may both have a file, and one of them be quicker. */
  private static boolean hasLanded(PendingFile file, LedgerView ledger) {
    return file.awaited().compareTo(PendingFile.Awaited.TURN) <= 0
        && ledger
            .latest(file.path())
            .filter(latest -> RecordRules.settles(latest, file.version()))
            .isPresent();
  }
}
