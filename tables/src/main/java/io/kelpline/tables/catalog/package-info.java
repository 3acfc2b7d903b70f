/** Opens a table, and is the only place that chooses its format. */
@NullMarked
package io.kelpline.tables.catalog;

import org.jspecify.annotations.NullMarked;
