/** What the product runs on: processes, a disk, a filer and a topic, and the faults of each. */
@NullMarked
package io.kelpline.simulation.world;

import org.jspecify.annotations.NullMarked;
