package io.kelpline.engine.commit;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.engine.identity.Consequences;
import io.kelpline.engine.identity.LedgerUpdate;
import io.kelpline.engine.identity.Lineage;
import io.kelpline.engine.identity.Load;
import io.kelpline.engine.identity.Outcome;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * What is to be recorded of one path.
 *
 * @param stillHolds whether the ledger gives the answers that it gave when this was decided
 */
public record Decision(LedgerUpdate update, BooleanSupplier stillHolds) {
  /** Adds what reading a version came to, and the records that this rests on. */
  public Decision after(Load load, Outcome outcome, LedgerView ledger) {
    Consequences.ofRead(load, outcome, path -> Lineage.holdersAt(ledger, path), update);
    return outcome instanceof Outcome.Read read ? restingOn(read.plan().restsOn(), ledger) : this;
  }

  /** It holds only while these records are as they are now, too. */
  public Decision restingOn(List<FileRecord> records, LedgerView ledger) {
    return records.isEmpty()
        ? this
        : new Decision(
            update, () -> stillHolds.getAsBoolean() && Lineage.areAsTheyWere(ledger, records));
  }
}
