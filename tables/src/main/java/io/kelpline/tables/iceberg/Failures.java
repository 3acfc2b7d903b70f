package io.kelpline.tables.iceberg;

import com.google.common.base.Throwables;
import io.kelpline.core.Outages;
import java.io.IOException;
import java.io.InterruptedIOException;

/** Iceberg wraps I/O errors in unchecked ones of many kinds; this takes them out again. */
final class Failures {

  private Failures() {}

  static <T> T unwrapped(Outages.Call<T> call) throws IOException {
    try {
      return call.call();
    } catch (RuntimeException e) {
      for (Throwable cause : Throwables.getCausalChain(e)) {
        if (cause instanceof IOException outage) {
          throw outage;
        }
        if (cause instanceof InterruptedException) {
          Thread.currentThread().interrupt();
          throw new InterruptedIOException();
        }
      }
      throw e;
    }
  }
}
