package io.kelpline.engine.schedule;

import io.kelpline.checkpoint.LedgerView;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.commit.Settings;
import io.kelpline.formats.Format;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps a new table from being given a format by files that then fail. The commonest kind among the
 * waiting files is tried, and files of other kinds wait until one of it has loaded or all have
 * ended. For the scheduler's thread.
 */
final class FormatGate {
  private final Options options;
  private final LedgerView ledger;
  private final Set<Claim> candidates = new HashSet<>();
  private final List<Claim> held = new ArrayList<>();
  private FormatChoice choice = new FormatChoice(null, false);
  private boolean isFinal;

  FormatGate(Options options, LedgerView ledger) {
    this.options = options;
    this.ledger = ledger;
  }

  /** Whether the format is still open. */
  boolean isOpen() {
    if (!isFinal) {
      FormatChoice stored =
          FormatChoice.of(options, ledger.setting(Settings.FORMAT), Stream.empty());
      if (stored.format() != null) {
        choice = stored;
        isFinal = true;
        candidates.clear();
      }
    }
    return !isFinal;
  }

  /** The format for these files. */
  FormatChoice choose(Stream<StoredFile> waiting) {
    if (isOpen() && candidates.isEmpty()) {
      choice = FormatChoice.of(options, Optional.empty(), waiting);
    }
    return choice;
  }

  /**
   * Keeps a claim whose file would be skipped for a format that may not last, or would make it last
   * without being data.
   */
  boolean holds(Claim claim) {
    boolean holds =
        !isFinal
            && choice.format() != null
            && Format.byExtension(claim.path())
                .filter(kind -> kind != choice.format() || Sidecars.isNamedLikeOne(claim.path()))
                .isPresent();
    if (holds) {
      held.add(claim);
    }
    return holds;
  }

  void isRead(Claim claim) {
    if (!isFinal) {
      candidates.add(claim);
    }
  }

  void ended(Claim claim) {
    candidates.remove(claim);
  }

  /** Adds the claims that need wait no longer. */
  void release(Collection<Claim> into) {
    if (!held.isEmpty() && (!isOpen() || candidates.isEmpty())) {
      into.addAll(held);
      held.clear();
    }
  }
}
