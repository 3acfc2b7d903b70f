package io.kelpline.engine.schedule;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Hold;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.Status;
import io.kelpline.core.Outages;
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
   * @param awaited the paths of files in flight that it may have been renamed from
   * @param failure set if the store did not say whether it was renamed
   */
  record Inquiry(
      Claim claim,
      @Nullable FileRecord latest,
      Map<Notice.File, Lineage> open,
      @Nullable FileRecord held,
      List<String> awaited,
      @Nullable IOException failure) {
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
      return Stream.concat(
          open.values().stream().flatMap(lineage -> lineage.formerName(claim.path()).stream()),
          awaited.stream());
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
  private final Renames renames;
  private final UnreadVersions unreadVersions;
  private final Scheduler.Surroundings around;
  private final Instant rebuiltAt;
  private @Nullable Instant roundThatSawFiles;

  Admission(Scheduler.Surroundings around, Twins twins, Renames renames, JobFolders jobFolders) {
    this.around = around;
    this.renames = renames;
    this.twins = twins;
    PipelineSpec spec = around.resources().spec();
    ledger = around.committer().ledger();
    store = around.resources().store();
    onChange = spec.onChange();
    removesDeletedRows = spec.removesDeletedRows();
    rebuiltAt = Settings.rebuiltAt(ledger);
    lookup =
        new Lineage.Lookup(
            ledger,
            spec.source().isLocal() && spec.cleansSource(),
            ledger.setting(Settings.REBUILT).isPresent(),
            ShapingOptions.keys(spec.options()).isPresent());
    unreadVersions = new UnreadVersions(lookup, store, spec.filter(), jobFolders);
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
      return new Inquiry(claim, latest, open, held.orElse(null), List.of(), null);
    }
    List<String> awaited = new ArrayList<>(0);
    IOException failure = null;
    for (Notice.File notice : claim.notices()) {
      StoredFile file = notice.file();
      if (isSettled(claim.subject().occasion(), latest, file)
          && RecordRules.traceable(requireNonNull(latest), file).equals(latest)) {
        continue;
      }
      Lineage lineage = lookup.of(file, latest);
      try {
        lineage = withFormerName(lineage, file, awaited);
      } catch (IOException e) {
        failure = e;
      }
      open.put(notice, lineage);
    }
    return new Inquiry(claim, latest, open, null, awaited, failure);
  }

  private Lineage withFormerName(Lineage lineage, StoredFile file, List<String> awaited)
      throws IOException {
    boolean isTraced = lineage.sameOrigin() != null && file.hasOwnOrigin();
    if (isTraced || lineage.hasLoaded(file.version())) {
      return lineage;
    }
    Renames.Former former = pastAnOutage(() -> renames.formerOf(file)).orElse(null);
    if (former == null) {
      return lineage;
    }
    if (former.record() == null) {
      awaited.add(former.path());
    }
    return lineage.renamedFrom(former.record());
  }

  private boolean isSettled(Occasion occasion, @Nullable FileRecord latest, StoredFile file) {
    return latest != null
        && (occasion == Occasion.ANNOUNCED || latest.hold() != null)
        && RecordRules.covers(latest, file, store.source());
  }

  /** Whether rows may already stand under a local file's version, and not be those it has now. */
  private boolean needsRevision(StoredFile file, Occasion occasion, @Nullable FileRecord latest) {
    // An operator asks for a version by name, and a reload replaces the rows that it brought.
    boolean isAskedFor =
        occasion != Occasion.ANNOUNCED
            && latest != null
            && latest.version().equals(file.version())
            && latest.status() != Status.UNCHANGED;
    return store.source().isLocal()
        && !isAskedFor
        && Lineage.inHistory(
            ledger,
            file.path(),
            all ->
                all.anyMatch(record -> RecordRules.mayBeRewritten(record, file, store.source())));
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
        && RecordRules.covers(latest.withGoneAt(null), file, store.source())) {
      StoredFile held = latest.version().equals(file.version()) ? file : file.revised();
      return Optional.of(
          Load.ofHeld(notice.about(held), null, Terms.ofPart(order, latest, folderDelivery)));
    }
    if (isSettled(order.occasion(), latest, file)) {
      return Optional.empty();
    }
    Verdict verdict =
        Verdict.of(
            needsRevision(file, order.occasion(), latest) ? notice.about(file.revised()) : notice,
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
    if (inquiry.failure() != null) {
      throw inquiry.failure();
    }
    return pastAnOutage(() -> decideOnce(inquiry, format, now));
  }

  /** As {@link #decide}, for overwritten versions that have to land before the claim's own. */
  Optional<Admitted> decideEarlier(Inquiry inquiry, FormatChoice format, Instant now)
      throws IOException {
    Claim claim = inquiry.claim();
    if (claim.subject().occasion() != Occasion.ANNOUNCED || format.format() == null) {
      return Optional.empty();
    }
    Optional<Notice.File> news =
        claim.notices().stream().filter(notice -> notice.file().versionId() != null).findFirst();
    return news.isEmpty() || format.refusal(claim.path()).isPresent()
        ? Optional.empty()
        : pastAnOutage(() -> decideEarlierOnce(inquiry, news.get(), format, now));
  }

  private <T> T pastAnOutage(Outages.Call<T> question) throws IOException {
    try {
      return question.call();
    } catch (IOException first) {
      around.outages().run("load files from the store", store.source(), store::check);
      return question.call();
    }
  }

  private Optional<Admitted> decideEarlierOnce(
      Inquiry inquiry, Notice.File news, FormatChoice format, Instant now) throws IOException {
    Claim claim = inquiry.claim();
    List<StoredFile> unread =
        unreadVersions.of(claim.path()).stream()
            .filter(file -> !claim.hasLandedEarlier(file.version()))
            .toList();
    if (unread.isEmpty()) {
      return Optional.empty();
    }
    FileRecord latest = inquiry.latest();
    long sequence = latest == null ? 0 : latest.sequence() + 1;
    var update = new LedgerUpdate(Occasion.ANNOUNCED, now);
    Notice.File oldest = news.about(unread.get(0));
    Lineage lineage = lookup.of(oldest.file(), latest);
    if (lineage.sameOrigin() != null || !unreadVersions.isPartOfAJob(claim.path())) {
      claim.takeEarlier(List.of(oldest.file().version()));
      return Optional.of(decideVersion(claim, oldest, sequence, lineage, format, update));
    }
    for (StoredFile part : unread) {
      Consequences.ofVerdict(news.about(part), sequence++, Verdict.isOfAnEarlierRun(), update);
    }
    claim.takeEarlier(Lists.transform(unread, StoredFile::version));
    return Optional.of(withoutRead(inquiry, update));
  }

  private Admitted withoutRead(Inquiry inquiry, LedgerUpdate update) {
    Claim claim = inquiry.claim();
    Optional<FileRecord> latest = Optional.ofNullable(inquiry.latest());
    return new Admitted(
        claim, new Decision(update, () -> ledger.latest(claim.path()).equals(latest)), null);
  }

  private Admitted decideOnce(Inquiry inquiry, FormatChoice format, Instant now)
      throws IOException {
    Claim claim = inquiry.claim();
    FileRecord latest = inquiry.latest();
    var update = new LedgerUpdate(claim.subject().occasion(), now);
    Admitted withoutRead = withoutRead(inquiry, update);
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
    VersionChoice choice = choose(inquiry, update);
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
    Lineage lineage = inquiry.open().get(notice);
    return decideVersion(
        claim,
        notice,
        first + choice.stale().size(),
        lineage != null ? lineage : lookup.of(file.unrevised(), latest),
        format,
        update);
  }

  private Admitted decideVersion(
      Claim claim,
      Notice.File notice,
      long sequence,
      Lineage lineage,
      FormatChoice format,
      LedgerUpdate update)
      throws IOException {
    StoredFile file = notice.file();
    Order order = claim.subject().order();
    Occasion occasion = order.occasion();
    boolean isHardLink =
        Verdict.mayBeHardLink(file, lineage, occasion)
            && Presence.ofVersion(
                    store,
                    lineage.formerName(file.path()).orElseThrow(),
                    file.unrevised().version())
                .isPresent();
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
    // The ledger alone does not lead to this one. If the file continues it, its plan rests on it.
    FileRecord former =
        Optional.ofNullable(lineage.sameOrigin())
            .filter(record -> !record.origin().equals(file.origin()))
            .orElse(null);
    return new Admitted(
        claim,
        new Decision(update, () -> lookup.of(file.unrevised()).renamedFrom(former).equals(lineage)),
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

  private VersionChoice choose(Inquiry inquiry, LedgerUpdate update) throws IOException {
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
    FileRecord latest = inquiry.latest();
    Occasion occasion = inquiry.claim().subject().occasion();
    if (current != null && isSettled(occasion, latest, current)) {
      Consequences.ofKnown(requireNonNull(latest), current, update);
      return VersionChoice.among(List.of(), current, Set.of());
    }
    var choice = VersionChoice.among(notices, current, Lineage.recentVersions(ledger, path));
    return current != null && needsRevision(current, occasion, latest)
        ? choice.revised(current)
        : choice;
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
