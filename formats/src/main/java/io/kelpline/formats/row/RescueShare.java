package io.kelpline.formats.row;

import io.kelpline.core.options.Options;
import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.FormatOptions.Evolution;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** {@code maxRescuedShare}: a file that would mostly be rescued is probably being read wrongly. */
public final class RescueShare {
  private static final double BY_DEFAULT = 0.5;

  /** By default fewer pass, however small the file. */
  private static final int FEWEST_ROWS = 3;

  private final boolean isSet;
  private final double most;

  public RescueShare(Options options) {
    isSet = options.isSet(FormatOptions.MAX_RESCUED_SHARE);
    boolean rescuesOnPurpose =
        options.get(FormatOptions.SCHEMA_EVOLUTION_MODE) == Evolution.RESCUE
            && !options.get(FormatOptions.SCHEMA_IS_FIXED);
    most = options.find(FormatOptions.MAX_RESCUED_SHARE).orElse(rescuesOnPurpose ? 1 : BY_DEFAULT);
  }

  /** Why these rows fail their file, if they do. */
  public Optional<String> refusal(RowBuilder rows) {
    if (rows.rescuedRows() == 0) {
      return Optional.empty();
    }
    Map<RescueCause, Long> causes = new HashMap<>(rows.rescueCauses());
    if (!isSet) {
      // A field past maxColumns, or a repeated key, is no sign of a wrong reading.
      causes.remove(RescueCause.NO_COLUMN);
    }
    long rescued = causes.values().stream().mapToLong(Long::longValue).sum();
    if ((double) rescued / rows.rows() <= most || (!isSet && rescued < FEWEST_ROWS)) {
      return Optional.empty();
    }
    RescueCause commonest =
        Collections.max(
            causes.keySet(),
            Comparator.<RescueCause, Long>comparing(cause -> causes.getOrDefault(cause, 0L))
                .thenComparing(RescueCause::fault));
    return Optional.of(
        "%d of its %d rows would be rescued, more than maxRescuedShare (%s) allows; %d for %s. %s Or, to load it as it is, set maxRescuedShare=1. Then run `kelpline retry`."
            .formatted(
                rescued,
                rows.rows(),
                most,
                causes.get(commonest),
                commonest.fault(),
                commonest.advice()));
  }
}
