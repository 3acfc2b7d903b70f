package io.kelpline.engine.spec;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Helps with a name that is no option's. */
public final class OptionNames {
  private OptionNames() {}

  public static String nearest(String name, List<String> known) {
    // Auto Loader's options start with this.
    String wanted = name.toLowerCase(Locale.ROOT).replaceFirst("^cloudfiles\\.", "");
    var distance = LevenshteinDistance.getDefaultInstance();
    return Collections.min(
        known,
        Comparator.<String, Boolean>comparing(
                each -> !each.toLowerCase(Locale.ROOT).startsWith(wanted))
            .thenComparing(each -> distance.apply(wanted, each.toLowerCase(Locale.ROOT))));
  }
}
