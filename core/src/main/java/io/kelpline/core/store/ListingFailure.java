package io.kelpline.core.store;

import io.kelpline.core.Outages;
import io.kelpline.core.RefusedException;
import java.io.IOException;

/** Words the failure of one folder's listing, alike for every store. */
public final class ListingFailure {
  private ListingFailure() {}

  /** A {@link RefusedException} unless a retry can help. */
  public static IOException of(String folder, IOException cause) {
    String message =
        "the folder %s cannot be listed: %s".formatted(folder, Outages.describe(cause));
    if (Outages.retryCanHelp(cause)) {
      return new IOException(message, cause);
    }
    return new RefusedException(
        cause instanceof RefusedException ? message : message + ". " + wayOut(cause), cause);
  }

  private static String wayOut(IOException cause) {
    return String.valueOf(cause.getMessage()).endsWith("File name too long")
        ? "Move it to a shorter path"
        : "Let Kelpline's user read it";
  }
}
