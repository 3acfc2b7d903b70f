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
    List<FileRecord> used =
        outcome instanceof Outcome.Read read ? read.plan().restsOn().toList() : List.of();
    return used.isEmpty()
        ? this
        : new Decision(
            update,
            () ->
                stillHolds.getAsBoolean()
                    && used.stream().allMatch(record -> Lineage.isAsItWas(ledger, record)));
  }
}
