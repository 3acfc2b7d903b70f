package io.kelpline.simulation.world;

/**
 * A kind of step, such as a driver's commit thread syncing in the journal's folder.
 *
 * @param job the thread's name, without its number
 * @param place a folder of the disk, or empty
 */
public record Step(Role role, String job, Action action, String place) {
  @Override
  public String toString() {
    return "%s %s %s %s".formatted(role, job, action, place).strip();
  }
}
