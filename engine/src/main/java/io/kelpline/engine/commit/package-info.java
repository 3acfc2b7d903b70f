/** The pipeline's durable state: taking a table over, and committing to it and to the ledger. */
@NullMarked
package io.kelpline.engine.commit;

import org.jspecify.annotations.NullMarked;
