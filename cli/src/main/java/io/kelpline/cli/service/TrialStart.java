package io.kelpline.cli.service;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.engine.spec.Preflight;
import io.kelpline.ingest.Pipeline;
import io.kelpline.tables.TableState;
import java.io.IOException;
import java.util.Optional;

/** Refuses what a pipeline's start would, and changes nothing. */
public final class TrialStart {
  private TrialStart() {}

  /** Tries the source, the table and the checkpoint, and gives the table if it exists. */
  @CanIgnoreReturnValue
  public static Optional<TableState> of(PipelineSpec spec) throws IOException {
    var unheard = Pipeline.Surroundings.lone(new Metrics(), (files, at) -> {});
    try (var pipeline = new Pipeline(spec, Pipeline.Mode.ONCE, unheard)) {
      return of(pipeline);
    }
  }

  @CanIgnoreReturnValue
  static Optional<TableState> of(Pipeline pipeline) throws IOException {
    PipelineSpec spec = pipeline.spec();
    Preflight.source(pipeline.store());
    Optional<TableState> table;
    boolean hasLoaded;
    try {
      table = pipeline.check();
      hasLoaded = table.isPresent() && table.get().hasFiles();
    } catch (IOException e) {
      throw new KelplineException(
          "Cannot open the table %s: %s.".formatted(spec.table(), Outages.describe(e)), e);
    }
    // Loaded files prove that the folder is real, though a store may drop it while it is empty.
    if (!hasLoaded) {
      Preflight.noGlob(spec.source(), spec.options());
    }
    return table;
  }
}
