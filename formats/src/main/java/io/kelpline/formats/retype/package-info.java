/**
 * Gives stored columns other types: the new schema, and each row with its rescued data. Values go
 * by the readers' rules.
 */
@NullMarked
package io.kelpline.formats.retype;

import org.jspecify.annotations.NullMarked;
