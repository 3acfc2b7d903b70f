/** Reads CSV: finds its dialect and header, and matches cells to columns. */
@NullMarked
package io.kelpline.formats.csv;

import org.jspecify.annotations.NullMarked;
