/** Runs the real engine through seeded writers, commands and faults. See docs/simulation.md. */
@NullMarked
package io.kelpline.simulation;

import org.jspecify.annotations.NullMarked;
