/** Files that are on their way to the table, and what each waits for. */
@NullMarked
package io.kelpline.core.pending;

import org.jspecify.annotations.NullMarked;
