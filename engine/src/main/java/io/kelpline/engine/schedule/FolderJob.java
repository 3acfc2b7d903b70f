package io.kelpline.engine.schedule;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.checkpoint.Status;
import io.kelpline.core.RefusedException;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.identity.FolderDeliveries;
import io.kelpline.engine.identity.Load;
import io.kelpline.engine.identity.Occasion;
import io.kelpline.engine.identity.Order;
import io.kelpline.engine.identity.RecordRules;
import io.kelpline.engine.identity.Terms;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.formats.Format;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds the parts of a job's folder that is delivered again, or of a held one, and runs them. */
final class FolderJob {
  private final Scheduler.Surroundings around;
  private final FolderLook look;
  private final Admission admission;
  private final Twins twins;
  private final Tools tools;
  private final String store;

  FolderJob(
      Scheduler.Surroundings around,
      FolderLook look,
      Admission admission,
      Twins twins,
      Tools tools) {
    this.around = around;
    this.look = look;
    this.admission = admission;
    this.twins = twins;
    this.tools = tools;
    store = around.resources().spec().source().store();
  }

  /**
   * Loads what has been delivered.
   *
   * @param named the notices that the order is for
   * @return false if it has to be tried again
   */
  boolean deliver(
      String folder,
      Order order,
      Map<RowSet, Notice.File> named,
      FormatChoice format,
      Duration waited)
      throws IOException, InterruptedException {
    FolderLook.State state;
    try {
      state = look.of(folder, waited);
    } catch (RefusedException e) {
      // Its files will fail alike, and so put the reason in the history.
      return true;
    }
    if (!(state instanceof FolderLook.Whole whole)) {
      return state instanceof FolderLook.Ordinary;
    }
    long id = around.committer().table().current().number() + 1;
    List<Load> parts = new ArrayList<>();
    List<String> failed = new ArrayList<>();
    for (StoredFile file : whole.files()) {
      if (format.refusal(file.path()).isEmpty()) {
        Notice.File notice = named.get(new RowSet(file.path(), file.version()));
        Optional<Load> part =
            notice != null
                ? admission.ofPart(notice, order, id)
                : admission.ofPart(
                    new Notice.File(store, file, Notice.FoundBy.SCAN, false, Instant.now()),
                    Order.ANNOUNCED,
                    id);
        part.ifPresent(parts::add);
        if (part.isEmpty() && hasFailed(file)) {
          failed.add(file.path());
        }
      }
    }
    if (parts.stream().allMatch(part -> part.terms().held() != null)) {
      return true;
    }
    var run =
        new FolderRun(
            around, tools, twins, folder, parts, order.occasion(), requireNonNull(format.format()));
    boolean done = run.deliver(whole.records(), failed);
    if (done && !whole.isMarked()) {
      look.missedMarkerOf(folder);
    }
    return done;
  }

  private boolean hasFailed(StoredFile file) {
    return around
        .committer()
        .ledger()
        .latest(file.path())
        .filter(latest -> latest.status() == Status.FAILED)
        .isPresent();
  }

  /**
   * Settles a folder's held deliveries up to one, oldest first. False if it has to be tried again.
   */
  boolean settle(String folder, Order order, long upTo, Format format)
      throws IOException, InterruptedException {
    IngestOptions.OnChange onChange = order.onChangeOr(around.resources().spec().onChange());
    for (long id :
        new FolderDeliveries(look.records(folder), Instant.now())
            .held()
            .headMap(upTo, true)
            .keySet()) {
      var deliveries = new FolderDeliveries(look.records(folder), Instant.now());
      List<FileRecord> held = deliveries.held().getOrDefault(id, List.of());
      List<Load> parts =
          Lists.transform(
              held,
              part ->
                  Load.ofHeld(
                      RecordRules.noticeOf(part, store, Instant.now()),
                      null,
                      Terms.ofHeld(order, onChange, List.of(), part)));
      List<FileRecord> replaced =
          onChange == IngestOptions.OnChange.REPLACE ? deliveries.comparedWith(id) : List.of();
      var run =
          new FolderRun(around, tools, twins, folder, List.copyOf(parts), Occasion.SETTLE, format);
      if (!parts.isEmpty() && !run.settle(replaced)) {
        return false;
      }
      if (run.anyFailed()) {
        // A later one must not go before it.
        return true;
      }
    }
    return true;
  }
}
