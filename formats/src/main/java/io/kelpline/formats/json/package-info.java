/** Reads JSON objects into rows, and rescues the lines that are not. */
@NullMarked
package io.kelpline.formats.json;

import org.jspecify.annotations.NullMarked;
