package io.kelpline.simulation.world;

/** What a process is. */
public enum Role {
  NOTIFIER,
  DRIVER,
  COMMAND
}
