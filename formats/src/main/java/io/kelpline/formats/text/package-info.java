/** Reads files without columns of their own: a row for each line, or one for the whole file. */
@NullMarked
package io.kelpline.formats.text;

import org.jspecify.annotations.NullMarked;
