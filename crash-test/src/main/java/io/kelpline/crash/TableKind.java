package io.kelpline.crash;

/** The format of a run's tables, and how they are named. */
enum TableKind {
  DELTA,
  /** In a folder. */
  ICEBERG,
  /** Iceberg, in the catalog of the SeaweedFS that is being killed. */
  CATALOG
}
