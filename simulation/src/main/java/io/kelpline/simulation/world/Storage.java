package io.kelpline.simulation.world;

/** How a filer keeps an upload. */
public enum Storage {
  CHUNKS,
  /** In its entry, so that it has no origin and shares its version with equal files. */
  INLINE,
  /** As a version of an S3 object, which stays when it is overwritten. */
  VERSIONS
}
