package io.kelpline.formats.value;

import org.jspecify.annotations.Nullable;

/**
 * Stands for a value that its column cannot hold exactly, and that is therefore rescued.
 *
 * @param kept what the column gets: null, or the nearest value where that does not mislead
 * @param why for an ambiguous value, the option that would settle it
 */
public record Misfit(@Nullable Object kept, @Nullable String why) {
  public static final Misfit PLAIN = new Misfit(null, null);

  static Misfit keeping(Object nearest) {
    return new Misfit(nearest, null);
  }
}
