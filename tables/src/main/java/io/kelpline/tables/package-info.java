/** A table in any format, as the engine sees it: its versions, its layout, and commits to it. */
@NullMarked
package io.kelpline.tables;

import org.jspecify.annotations.NullMarked;
