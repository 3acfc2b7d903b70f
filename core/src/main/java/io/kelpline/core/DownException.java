package io.kelpline.core;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** An outage of a whole system, and not of one file in it. */
public class DownException extends IOException {
  private final Dependency dependency;

  public DownException(Dependency dependency, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.dependency = dependency;
  }

  public Dependency dependency() {
    return dependency;
  }
}
