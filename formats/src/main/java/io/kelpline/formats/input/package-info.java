/** A file's bytes as readers want them: guarded, in ranges, unpacked, copied, or as text. */
@NullMarked
package io.kelpline.formats.input;

import org.jspecify.annotations.NullMarked;
