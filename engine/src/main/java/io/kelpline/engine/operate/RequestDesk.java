package io.kelpline.engine.operate;

import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.checkpoint.DamagedCheckpointException;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.FileStore;
import io.kelpline.engine.read.Workplace;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.ingest.batch.Ingestor;
import io.kelpline.ingest.batch.Known;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out the requests that wait in the checkpoint. */
public final class RequestDesk {
  private static final Logger LOG = LoggerFactory.getLogger(RequestDesk.class);

  private final CheckpointStorage storage;
  private final LedgerView ledger;
  private final FileStore store;
  private final Ingestor ingestor;
  private final int filesPerBatch;

  public RequestDesk(
      CheckpointStorage storage, LedgerView ledger, Workplace workplace, Ingestor ingestor) {
    this.storage = storage;
    this.ledger = ledger;
    this.store = workplace.store();
    this.ingestor = ingestor;
    filesPerBatch = workplace.spec().options().get(IngestOptions.MAX_FILES_PER_TRIGGER);
  }

  /** A request stays until it is done, so one that is cut short is done again. */
  public void serve() throws IOException {
    for (String name : Request.waiting(storage)) {
      try {
        Optional<Request> request = Request.read(storage, name);
        if (request.isPresent()) {
          serve(request.get());
        }
      } catch (DamagedCheckpointException e) {
        LOG.warn("Dropping a request: {}. Run the command again.", e.getMessage());
      }
      storage.delete(name);
    }
  }

  private void serve(Request request) throws IOException {
    Predicate<FileRecord> selection = request.selection(ledger);
    List<Notice.File> batch = new ArrayList<>();
    try (var records = ledger.latestUnder(store.source().prefix(), "")) {
      while (records.hasNext()) {
        FileRecord latest = records.next();
        if (selection.test(latest)) {
          Known.inStore(store, latest.path(), latest.version())
              .map(
                  file ->
                      new Notice.File(
                          store.source().store(), file, Notice.FoundBy.SCAN, false, Instant.now()))
              .ifPresent(batch::add);
        }
        if (batch.size() == filesPerBatch) {
          run(request, batch);
        }
      }
    }
    run(request, batch);
  }

  private void run(Request request, List<Notice.File> batch) {
    Ingestor.Result result =
        request.kind() == Request.Kind.RETRY ? ingestor.retry(batch) : ingestor.reload(batch);
    result
        .unavailable()
        .forEach(
            (notice, reason) ->
                LOG.warn("Cannot read {}: {}. Ask again later.", notice.path(), reason));
    batch.clear();
  }
}
