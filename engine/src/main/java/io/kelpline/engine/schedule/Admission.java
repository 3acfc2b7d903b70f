package io.kelpline.engine.schedule;

import static java.util.Objects.requireNonNull;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Hold;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.RefusedException;
import io.kelpline.core.notice.Notice;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.commit.Decision;
import io.kelpline.engine.commit.Settings;
import io.kelpline.engine.identity.Consequences;
import io.kelpline.engine.identity.Deliveries;
import io.kelpline.engine.identity.LedgerUpdate;
import io.kelpline.engine.identity.Lineage;
import io.kelpline.engine.identity.Load;
import io.kelpline.engine.identity.Occasion;
import io.kelpline.engine.identity.Order;
import io.kelpline.engine.identity.RecordRules;
import io.kelpline.engine.identity.Terms;
import io.kelpline.engine.identity.Unloading;
import io.kelpline.engine.identity.Verdict;
import io.kelpline.engine.identity.VersionChoice;
import io.kelpline.engine.read.Presence;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.engine.spec.ShapingOptions;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts the ledger's and the store's answers about a claim to the rules of identity. */
final class Admission {
  /**
   * A claim as the ledger sees it now.
   *
   * @param open its notices that the ledger has not dealt with, each with its lineage
   * @param held the version that it is to settle, if that is still held
   */
  record Inquiry(
      Claim claim,
      @Nullable FileRecord latest,
      Map<Notice.File, Lineage> open,
      @Nullable FileRecord held) {
    boolean leavesNothingToDo() {
      if (claim.subject().occasion() == Occasion.UNLOAD) {
        return latest == null;
      }
      return claim.subject().isDeletion()
          ? latest == null || latest.goneAt() != null
          : open.isEmpty();
    }

    /** The names that its content may be moving away from. */
    Stream<String> formerNames() {
      return open.values().stream().flatMap(lineage -> lineage.formerName(claim.path()).stream());
    }

    /** The paths and origins whose records deciding it may change. */
    Set<String> keys() {
      Set<String> keys = new HashSet<>(4);
      keys.add(claim.path());
      open.keySet().forEach(notice -> keys.add(notice.file().origin()));
      formerNames().forEach(keys::add);
      return keys;
    }
  }

  /**
   * What is to be done about a claim.
   *
   * @param load null if nothing has to be read
   */
  record Admitted(Claim claim, Decision decision, @Nullable Load load) {}

  private final LedgerView ledger;
  private final Lineage.Lookup lookup;
  private final FileStore store;

  private final boolean removesDeletedRows;
  private final IngestOptions.OnChange onChange;
  private final Twins twins;
  private final Scheduler.Surroundings around;
  private final Instant rebuiltAt;
  private @Nullable Instant roundThatSawFiles;

  Admission(Scheduler.Surroundings around, Twins twins) {
    this.around = around;
    this.twins = twins;
    PipelineSpec spec = around.resources().spec();
    ledger = around.committer().ledger();
    store = around.resources().store();
    onChange = spec.onChange();
    removesDeletedRows = spec.removesDeletedRows();
    rebuiltAt = ledger.setting(Settings.REBUILT_AT).map(Instant::parse).orElse(Instant.MIN);
    lookup =
        new Lineage.Lookup(
            ledger,
            spec.source().isLocal() && spec.cleansSource(),
            ledger.setting(Settings.REBUILT).isPresent(),
            ShapingOptions.keys(spec.options()).isPresent());
  }

  Inquiry inquire(Claim claim) {
    FileRecord latest = ledger.latest(claim.path()).orElse(null);
    Map<Notice.File, Lineage> open = new LinkedHashMap<>(2);
    String heldVersion = claim.subject().heldVersion();
    if (heldVersion != null) {
      Optional<FileRecord> held =
          Deliveries.at(ledger, claim.path()).held().stream()
              .filter(record -> record.version().equals(heldVersion))
              .findFirst();
      if (held.isPresent()) {
        claim
            .notices()
            .forEach(
                notice -> open.put(notice, new Lineage(latest, null, null, /* merges= */ false)));
      }
      return new Inquiry(claim, latest, open, held.orElse(null));
    }
    for (Notice.File notice : claim.notices()) {
      if (!isSettled(claim.subject().occasion(), latest, notice.file())) {
        open.put(notice, lookup.of(notice.file(), latest));
      }
    }
    return new Inquiry(claim, latest, open, null);
  }

  private static boolean isSettled(
      Occasion occasion, @Nullable FileRecord latest, StoredFile file) {
    return latest != null
        && (occasion == Occasion.ANNOUNCED || latest.hold() != null)
        && RecordRules.settles(latest, file.version());
  }

  /** A file of a job's folder that is delivered again, if it is still to land. From any thread. */
  Optional<Load> ofPart(Notice.File notice, Order order, long folderDelivery) {
    StoredFile file = notice.file();
    Lineage lineage = lookup.of(file);
    FileRecord latest = lineage.latest();
    // Parts that were held before the last of them came are compared again, with that one.
    if (latest != null
        && latest.hold() != null
        && latest.folderDelivery() != 0
        && latest.version().equals(file.version())) {
      return Optional.of(Load.ofHeld(notice, null, Terms.ofPart(order, latest, folderDelivery)));
    }
    if (isSettled(order.occasion(), latest, file)) {
      return Optional.empty();
    }
    Verdict verdict =
        Verdict.of(
            notice,
            latest == null ? 0 : latest.sequence() + 1,
            lineage,
            order,
            Terms.ofPart(order, null, folderDelivery),
            new Verdict.Fit(/* chosen= */ true, null),
            /* isHardLink= */ false);
    return verdict instanceof Verdict.ToRead toRead ? Optional.of(toRead.load()) : Optional.empty();
  }

  /**
   * Decides a claim that has its turn, waiting out an outage of the whole store.
   *
   * @throws IOException if the store is up, and has no answer about this one path for now
   */
  Admitted decide(Inquiry inquiry, FormatChoice format, Instant now) throws IOException {
    try {
      return decideOnce(inquiry, format, now);
    } catch (IOException first) {
      around.outages().run("load files from the store", store.source(), store::check);
      return decideOnce(inquiry, format, now);
    }
  }

  private Admitted decideOnce(Inquiry inquiry, FormatChoice format, Instant now)
      throws IOException {
    Claim claim = inquiry.claim();
    FileRecord latest = inquiry.latest();
    var update = new LedgerUpdate(claim.subject().occasion(), now);
    var withoutRead =
        new Admitted(
            claim,
            new Decision(
                update, () -> ledger.latest(claim.path()).equals(Optional.ofNullable(latest))),
            null);
    if (inquiry.leavesNothingToDo()) {
      return withoutRead;
    }
    Order order = claim.subject().order();
    if (order.occasion() == Occasion.UNLOAD) {
      return new Admitted(claim, unload(claim.path(), order, now, update), null);
    }
    FileRecord held = inquiry.held();
    if (held != null) {
      return new Admitted(
          claim,
          new Decision(update, () -> Lineage.areAsTheyWere(ledger, List.of(held))),
          settling(inquiry.open().keySet().iterator().next(), held, order));
    }
    if (claim.subject().isDeletion()) {
      List<FileRecord> losingRows = decideDeletion(requireNonNull(latest), now, update);
      // A move may take an earlier delivery's rows elsewhere, and reserves nothing here.
      return new Admitted(claim, withoutRead.decision().restingOn(losingRows, ledger), null);
    }
    VersionChoice choice = choose(inquiry);
    long first = latest == null ? 0 : latest.sequence() + 1;
    Consequences.ofStale(choice, first, update);
    Notice.File notice = choice.wanted();
    if (notice != null && notice.growing() && !around.keepsRows()) {
      FileRecord loaded = lookup.of(notice.file(), latest).sameOrigin();
      notice = WholeLines.of(notice, format.format(), loaded, store).orElse(null);
    }
    if (notice == null) {
      return withoutRead;
    }
    StoredFile file = notice.file();
    Lineage lineage = inquiry.open().computeIfAbsent(notice, taken -> lookup.of(file, latest));
    Occasion occasion = claim.subject().occasion();
    boolean isHardLink =
        Verdict.mayBeHardLink(file, lineage, occasion)
            && Presence.ofVersion(
                    store, lineage.formerName(file.path()).orElseThrow(), file.version())
                .isPresent();
    long sequence = first + choice.stale().size();
    var fit = new Verdict.Fit(format.format() != null, format.refusal(file.path()).orElse(null));
    Verdict verdict =
        Verdict.of(
            notice,
            sequence,
            lineage,
            order,
            Terms.of(order, onChange, lineage, () -> Lineage.holdersAt(ledger, file.path())),
            fit,
            isHardLink);
    if (verdict instanceof Verdict.ToRead
        && occasion == Occasion.ANNOUNCED
        && mayHaveMovedUnseen(file, lineage)) {
      verdict = twins.standInLike(file).map(Verdict::mayComeFrom).orElse(verdict);
    }
    if (verdict instanceof Verdict.ToRead
        && !order.namesFiles()
        && mayUndoDeletions(file, lineage)) {
      verdict = Verdict.mayUndoDeletions();
    }
    Consequences.ofVerdict(notice, sequence, verdict, update);
    return new Admitted(
        claim,
        new Decision(update, () -> lookup.of(file).equals(lineage)),
        verdict instanceof Verdict.ToRead toRead ? withProof(toRead.load()) : null);
  }

  /** Whether a ledger that was lost may have known it as a copy, or as moved by one. */
  private boolean mayHaveMovedUnseen(StoredFile file, Lineage lineage) {
    return file.changedAt().isBefore(rebuiltAt)
        && file.size() > 0
        && onChange == IngestOptions.OnChange.AUTO
        && lineage.samePath() == null
        && lineage.sameOrigin() == null;
  }

  private boolean mayUndoDeletions(StoredFile file, Lineage lineage) {
    Options options = around.resources().spec().options();
    return lineage.merges()
        && lineage.sameOrigin() == null
        && ShapingOptions.deleteWhen(options).isPresent()
        && file.changedAt().plus(options.get(IngestOptions.LEDGER_RETENTION)).isBefore(rebuiltAt);
  }

  /** Null if it stays held. A folder's parts are its job's to settle. */
  private @Nullable Load settling(Notice.File notice, FileRecord held, Order order) {
    IngestOptions.OnChange how = order.onChangeOr(onChange);
    Hold hold = requireNonNull(held.hold());
    if (held.folderDelivery() != 0
        || (how == IngestOptions.OnChange.AUTO && hold.copyOf() == null)) {
      return null;
    }
    FileRecord original =
        RecordRules.isHeldCopy(held)
            ? twins.of(notice.file(), hold.digest()).stream()
                .filter(RecordRules::hasRows)
                .findFirst()
                .orElse(null)
            : null;
    Deliveries there = Deliveries.at(ledger, held.path());
    return how == IngestOptions.OnChange.REPLACE && there.waitsForAnother(held)
        ? null
        : there.settling(notice, held, original, order, how);
  }

  private Decision unload(String path, Order order, Instant now, LedgerUpdate update) {
    Predicate<String> named = order.paths(store.source());
    boolean mayRemove = around.removalRefusal().isEmpty();
    List<FileRecord> records = new ArrayList<>();
    for (FileRecord record : Deliveries.at(ledger, path).history()) {
      Unloading.of(record, order, named, ledger)
          .filter(unloading -> mayRemove || unloading.rowSets().isEmpty())
          .ifPresent(
              unloading -> {
                records.add(record);
                Consequences.ofUnload(noticeOf(record, now), unloading, update);
              });
    }
    return new Decision(update, () -> Lineage.areAsTheyWere(ledger, records));
  }

  private Notice.File noticeOf(FileRecord record, Instant now) {
    return RecordRules.noticeOf(record, store.source().store(), now);
  }

  private VersionChoice choose(Inquiry inquiry) throws IOException {
    List<Notice.File> notices = List.copyOf(inquiry.open().keySet());
    if (!VersionChoice.isNeeded(inquiry.latest(), notices)) {
      return VersionChoice.only(notices.get(0));
    }
    String path = inquiry.claim().path();
    StoredFile current;
    try {
      current = store.stat(path).orElse(null);
    } catch (RefusedException e) {
      // Reading will fail alike, and so put the reason in the history.
      current = notices.get(notices.size() - 1).file();
    }
    return current != null
            && isSettled(inquiry.claim().subject().occasion(), inquiry.latest(), current)
        ? VersionChoice.among(List.of(), current, Set.of())
        : VersionChoice.among(notices, current, Lineage.recentVersions(ledger, path));
  }

  private Load withProof(Load load) throws IOException {
    FileRecord prefix = load.provablePrefix().orElse(null);
    try {
      return prefix != null && store.provesPrefix(load.file(), prefix.size(), prefix.version())
          ? load.withPrefixProven()
          : load;
    } catch (RefusedException e) {
      // Reading will fail alike, and so put the reason in the history.
      return load;
    }
  }

  /** A local volume may be unmounted at any moment. A filer's listing is asked for once a round. */
  private boolean isSourceEmpty(Instant round) throws IOException {
    if (!store.source().isLocal() && round.equals(roundThatSawFiles)) {
      return false;
    }
    boolean empty = Presence.isEmpty(store);
    roundThatSawFiles = empty ? null : round;
    return empty;
  }

  /** Gives the records whose rows go. */
  private List<FileRecord> decideDeletion(FileRecord latest, Instant now, LedgerUpdate update)
      throws IOException {
    if (!Presence.isGone(store, latest.path())) {
      return List.of();
    }
    List<FileRecord> holders = List.of();
    if (!removesDeletedRows) {
      Consequences.ofDeletion(latest, List.of(), now, update);
    } else if (isSourceEmpty(now)) {
      // The rows stay for now. The reconciler keeps an eye on it.
      around.askForScan().run();
    } else {
      holders = Lineage.holdersAt(ledger, latest.path());
      Consequences.ofDeletion(latest, holders, now, update);
      for (FileRecord held : Deliveries.at(ledger, latest.path()).held()) {
        Consequences.ofHeldAndDeleted(noticeOf(held, now), held, now, update);
      }
    }
    return holders;
  }
}
