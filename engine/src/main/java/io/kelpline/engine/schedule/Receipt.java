package io.kelpline.engine.schedule;

/** Tells whoever handed a notice over what became of it. Calls must be quick, and may not block. */
public interface Receipt {
  /** Once: it has ended, or waits for the store. From now on it takes no room in the queues. */
  default void tried() {}

  /**
   * Once, after {@link #tried}.
   *
   * @param settled false if it was dropped, and left to a later scan
   */
  void ended(boolean settled);
}
