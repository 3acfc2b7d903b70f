/**
 * The pipeline's durable state: claiming a table, recovering its ledger, and committing to both.
 */
@NullMarked
package io.kelpline.engine.commit;

import org.jspecify.annotations.NullMarked;
