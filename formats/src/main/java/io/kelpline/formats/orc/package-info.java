/** Reads ORC a stripe at a time. Only this package knows ORC's internal classes. */
@NullMarked
package io.kelpline.formats.orc;

import org.jspecify.annotations.NullMarked;
