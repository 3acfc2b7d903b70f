package io.kelpline.engine.commit;

import io.kelpline.engine.identity.LedgerUpdate;
import java.util.function.BooleanSupplier;

/**
 * What is to be recorded of one path.
 *
 * @param stillHolds whether the ledger gives the answers that it gave when this was decided
 */
public record Decision(LedgerUpdate update, BooleanSupplier stillHolds) {}
