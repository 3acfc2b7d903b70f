/** All that Kelpline knows of Delta: its log, its rules and its upkeep. */
@NullMarked
package io.kelpline.tables.delta;

import org.jspecify.annotations.NullMarked;
