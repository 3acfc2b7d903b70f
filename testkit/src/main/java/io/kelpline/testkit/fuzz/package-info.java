/** What fuzz targets share. The build runs each briefly, and {@code dev/fuzz} at length. */
@NullMarked
package io.kelpline.testkit.fuzz;

import org.jspecify.annotations.NullMarked;
