package io.kelpline.crash;

/**
 * How a run's pipeline is set up around its tables.
 *
 * @param filers how many SOURCE names
 * @param upgrades whether notifier and driver begin as release 0.1.0
 */
record Deployment(int filers, Cleaning cleaning, boolean upgrades) {
  static final Deployment USUAL = new Deployment(1, Cleaning.OFF, false);

  /**
   * A filer that has restarted replays its peers' recent changes, so a name can go back to an
   * earlier delivery. No scenario has just one right outcome then.
   */
  boolean allows(Scenario scenario) {
    return filers == 1 && cleaning.allows(scenario);
  }
}
