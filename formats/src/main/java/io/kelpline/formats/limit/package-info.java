/** The limits that keep one file from taking all memory, and the failure of a file. */
@NullMarked
package io.kelpline.formats.limit;

import org.jspecify.annotations.NullMarked;
