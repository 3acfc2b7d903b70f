package io.kelpline.tables.versioned;

import io.kelpline.tables.LiveFile;

/** A {@link LiveFile} as a table's log or manifests list it. */
public interface ListedFile extends LiveFile {

  /** The version in which it was seen. */
  long version();

  /** Orders files from old to new. */
  long age();

  /** Whether another writer may have marked rows of it as deleted. */
  boolean hasDeletedRows();
}
