package io.kelpline.engine.operate;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.checkpoint.DamagedCheckpointException;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.UsageException;
import io.kelpline.core.store.FileStore;
import io.kelpline.engine.commit.Committer;
import io.kelpline.engine.commit.EditedColumns;
import io.kelpline.engine.commit.TableRewriter;
import io.kelpline.engine.schedule.Handover;
import io.kelpline.engine.schedule.Scheduler;
import io.kelpline.tables.TableSink;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out the requests that wait in the checkpoint, each only when the one before has ended.
 * For one thread.
 */
public final class RequestDesk {
  private static final Logger LOG = LoggerFactory.getLogger(RequestDesk.class);
  private static final String SERVE = "carry out a request";

  private record Begun(Request request, Instant at) {}

  private final CheckpointStorage storage;
  private final RequestNotes notes;
  private final Committer committer;
  private final FileStore store;
  private final Scheduler scheduler;
  private final TableRewriter rewriter;
  private final Outages outages;

  public RequestDesk(
      CheckpointStorage storage,
      Committer committer,
      FileStore store,
      Scheduler scheduler,
      TableRewriter rewriter,
      Outages outages) {
    this.storage = storage;
    notes = new RequestNotes(storage);
    this.committer = committer;
    this.store = store;
    this.scheduler = scheduler;
    this.rewriter = rewriter;
    this.outages = outages;
  }

  /**
   * Carries out those that wait now, up to one that is cut short and has to be done again.
   *
   * @return whether any was waiting
   */
  @CanIgnoreReturnValue
  public boolean serve() throws InterruptedException {
    List<String> waiting = outages.get(SERVE, () -> Request.waiting(storage));
    for (String name : waiting) {
      Optional<Begun> begun = outages.get(SERVE, () -> begin(name));
      if (begun.isPresent() && !carryOut(name, begun.get())) {
        break;
      }
      // The ledger of a driver that is fenced off may lack the very files that were meant.
      committer.requireNotFenced();
      outages.run(SERVE, () -> notes.end(name));
    }
    return !waiting.isEmpty();
  }

  /** Empty if it was withdrawn, or cannot be done. */
  private Optional<Begun> begin(String name) throws IOException {
    try {
      Optional<Request> request = Request.read(storage, name);
      if (request.isEmpty()) {
        return Optional.empty();
      }
      TableSink table = committer.table();
      request.get().requireAllowed(table, table.current().layout());
      return Optional.of(new Begun(request.get(), notes.begin(name)));
    } catch (KelplineException e) {
      committer.requireNotFenced();
      refuse(name, e);
      return Optional.empty();
    }
  }

  /** Whether it has ended. */
  private boolean carryOut(String name, Begun begun) throws InterruptedException {
    Request request = begun.request();
    if (request.kind() == Request.Kind.RETYPE) {
      retype(name, requireNonNull(request.columns()));
      return true;
    }
    FileOrder order = request.order(begun.at());
    var handover = new Handover(scheduler);
    outages.run(SERVE, () -> order.submit(committer.ledger(), store, scheduler, handover));
    handover.awaitEnd();
    return !handover.anyDropped();
  }

  private void retype(String name, String columns) throws InterruptedException {
    try {
      List<String> asText =
          TableRewriter.becomingText(committer.table().current().layout(), columns);
      outages.run(SERVE, () -> EditedColumns.note(storage, asText));
      rewriter.retype(columns);
      outages.run(SERVE, () -> EditedColumns.note(storage, asText));
    } catch (CancellationException e) {
      throw e;
    } catch (RuntimeException e) {
      if (Throwables.getCausalChain(e).stream().anyMatch(Outages::retryCanHelp)) {
        throw e;
      }
      // If this driver can no longer commit, the fault is not the request's, which must stay.
      committer.commitToLedger(List::of);
      outages.run(SERVE, () -> refuse(name, e));
    }
  }

  private void refuse(String name, RuntimeException cause) throws IOException {
    String message = explain(cause);
    LOG.warn("Dropping a request. {}", message);
    LOG.debug("The failure in full", cause);
    notes.fail(name, message, cause instanceof UsageException);
  }

  private static String explain(RuntimeException cause) {
    if (cause instanceof DamagedCheckpointException) {
      return "The request is damaged: %s. Run the command again."
          .formatted(Outages.describe(cause));
    }
    return cause instanceof KelplineException
        ? requireNonNull(cause.getMessage())
        : "An unexpected %s (%s) stopped the request; nothing is lost."
            .formatted(cause.getClass().getSimpleName(), Outages.describe(cause));
  }
}
