/** A table's data files, whatever its format: rows in, Parquet out, and rows taken out again. */
@NullMarked
package io.kelpline.tables.parquet;

import org.jspecify.annotations.NullMarked;
