package io.kelpline.engine.operate;

import com.google.common.collect.Iterators;
import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.checkpoint.DamagedCheckpointException;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.FileStore;
import io.kelpline.engine.identity.Occasion;
import io.kelpline.engine.read.Presence;
import io.kelpline.engine.schedule.Handover;
import io.kelpline.engine.schedule.Scheduler;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out the requests that wait in the checkpoint. For one thread. */
public final class RequestDesk {
  private static final Logger LOG = LoggerFactory.getLogger(RequestDesk.class);

  private final CheckpointStorage storage;
  private final LedgerView ledger;
  private final FileStore store;
  private final Scheduler scheduler;
  private final Map<String, Handover> begun = new HashMap<>();

  public RequestDesk(
      CheckpointStorage storage, LedgerView ledger, FileStore store, Scheduler scheduler) {
    this.storage = storage;
    this.ledger = ledger;
    this.store = store;
    this.scheduler = scheduler;
  }

  /**
   * Begins new requests, and removes those that are done. One that is cut short is done again.
   *
   * @return whether any is left
   */
  public boolean serve() throws IOException {
    List<String> waiting = Request.waiting(storage);
    begun.keySet().retainAll(waiting);
    for (String name : waiting) {
      Handover handover = begun.get(name);
      if (handover == null || (handover.hasEnded() && handover.anyDropped())) {
        handover = begin(name);
        begun.put(name, handover);
      }
      if (handover.hasEnded() && !handover.anyDropped()) {
        storage.delete(name);
        begun.remove(name);
      }
    }
    return !begun.isEmpty();
  }

  /** Waits until each file of the requests that have begun is committed or dropped. */
  public void awaitEnd() throws InterruptedException {
    for (Handover handover : begun.values()) {
      handover.awaitEnd();
    }
  }

  private Handover begin(String name) throws IOException {
    var handover = new Handover(scheduler);
    try {
      Optional<Request> request = Request.read(storage, name);
      if (request.isPresent()) {
        submit(request.get(), handover);
      }
    } catch (DamagedCheckpointException e) {
      LOG.warn("Dropping a request: {}. Run the command again.", e.getMessage());
    }
    return handover;
  }

  private void submit(Request request, Handover handover) throws IOException {
    Occasion occasion = request.kind() == Request.Kind.RETRY ? Occasion.RETRY : Occasion.RELOAD;
    try (var records = ledger.latestUnder(store.source().prefix(), "")) {
      var selected = Iterators.filter(records, request.selection(ledger)::test);
      for (var rounds = Iterators.partition(selected, scheduler.roundSize()); rounds.hasNext(); ) {
        List<Notice> notices = new ArrayList<>();
        for (FileRecord latest : rounds.next()) {
          Presence.ofVersion(store, latest.path(), latest.version())
              .map(
                  file ->
                      new Notice.File(
                          store.source().store(), file, Notice.FoundBy.SCAN, false, Instant.now()))
              .ifPresent(notices::add);
        }
        handover.submit(notices, occasion);
      }
    }
  }
}
