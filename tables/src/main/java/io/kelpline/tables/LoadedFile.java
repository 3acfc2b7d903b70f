package io.kelpline.tables;

import io.kelpline.core.store.StoredFile;
import java.io.Serializable;

/** A version of a source's file that gave rows. Stored, with its times in epoch milliseconds. */
public record LoadedFile(String path, String version, long size, long modifiedAt, long completedAt)
    implements Serializable {

  public static LoadedFile of(StoredFile file) {
    return new LoadedFile(
        file.path(),
        file.version(),
        file.size(),
        file.modifiedAt().toEpochMilli(),
        file.changedAt().toEpochMilli());
  }
}
