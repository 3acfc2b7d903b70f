package io.kelpline.core;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The storage works and refuses the request, and will do so again until a person changes something.
 * The message names the cause and the way out.
 */
public class RefusedException extends IOException {
  public RefusedException(String message) {
    super(message);
  }

  public RefusedException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
