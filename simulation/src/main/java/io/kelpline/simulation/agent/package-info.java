/** Rewrites classes as they load, so that their threads, clocks and files are the simulation's. */
@NullMarked
package io.kelpline.simulation.agent;

import org.jspecify.annotations.NullMarked;
