/**
 * Threads that take turns, on a clock that only they move. The JDK calls this package, so it is on
 * the boot class path and may use no library.
 */
@NullMarked
package io.kelpline.simulation.threads;

import org.jspecify.annotations.NullMarked;
