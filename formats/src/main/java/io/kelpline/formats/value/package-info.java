/** Fits one value to a column, or writes it as JSON where it does not fit. */
@NullMarked
package io.kelpline.formats.value;

import org.jspecify.annotations.NullMarked;
