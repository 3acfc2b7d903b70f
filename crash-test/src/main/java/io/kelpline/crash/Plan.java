package io.kelpline.crash;

import java.util.List;

/**
 * What one run is to do.
 *
 * @param faults those to draw from; one that is there twice comes twice as often
 * @param heavyFiles whether large and bad files are written too
 * @param scenarios those that are played beside the writers
 * @param tables more than one for {@code tablePerFolder}
 */
record Plan(
    long seed,
    Mode mode,
    TableKind kind,
    int tables,
    Deployment deployment,
    Extent extent,
    List<Fault> faults,
    boolean heavyFiles,
    List<Scenario> scenarios,
    boolean tableOnFiler,
    boolean sabotage) {}
