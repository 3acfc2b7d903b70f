/** The table's columns, their names and types, and how they may grow. */
@NullMarked
package io.kelpline.formats.schema;

import org.jspecify.annotations.NullMarked;
