/**
 * What every format's reader builds on to make rows: folder columns, rescued data, typed values.
 */
@NullMarked
package io.kelpline.formats.row;

import org.jspecify.annotations.NullMarked;
