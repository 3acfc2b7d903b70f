package io.kelpline.core.store;

import io.kelpline.core.RefusedException;

/** The store works, but will not give this file's content. The message says why, and what to do. */
public final class UnreadableFileException extends RefusedException {
  public UnreadableFileException(String reason) {
    super(reason);
  }
}
