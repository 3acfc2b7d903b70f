package io.kelpline.simulation;

import io.kelpline.simulation.agent.PlantedBug;
import org.jspecify.annotations.Nullable;

/** What a {@link Simulator} sends its JVM. */
record Order(long seed, @Nullable PlantedBug bug) {}
