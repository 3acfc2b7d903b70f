/** All that Kelpline knows of Delta: its log, its data files and their upkeep. */
@NullMarked
package io.kelpline.tables.delta;

import org.jspecify.annotations.NullMarked;
