/** From notices to reads: bounded queues, reservations for related files, and the lanes. */
@NullMarked
package io.kelpline.engine.schedule;

import org.jspecify.annotations.NullMarked;
