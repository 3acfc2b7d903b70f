package io.kelpline.cli.service;

import io.kelpline.tables.storage.IoCounters;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What one pipeline's {@code --once} came to.
 *
 * @param arguments the words that pick its table in a command
 * @param problem why it did not get to its end
 * @param allHeld the files that are held now, also by earlier runs
 * @param unlistable the folders that could not be listed, with the cause
 */
public record Outcome(
    String pipeline,
    List<String> arguments,
    Optional<String> problem,
    Tally tally,
    long allHeld,
    List<String> stillChanging,
    Map<String, String> unlistable,
    List<IoCounters> io) {

  public static Outcome failed(String pipeline, String problem, Tally tally) {
    return new Outcome(
        pipeline, List.of(), Optional.of(problem), tally, 0, List.of(), Map.of(), List.of());
  }

  public boolean needsALook() {
    return tally.needsALook() || !unlistable.isEmpty();
  }
}
