package io.kelpline.filer;

import io.kelpline.core.Dependency;
import io.kelpline.core.DownException;

/** One filer does not answer; another may. What it was asked to do may or may not be done. */
final class FilerDownException extends DownException {
  FilerDownException(String message) {
    super(Dependency.FILER, message, null);
  }
}
