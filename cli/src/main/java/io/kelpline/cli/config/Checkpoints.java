package io.kelpline.cli.config;

import com.google.common.base.Joiner;
import com.google.common.collect.Lists;
import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.UsageException;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.engine.commit.FolderTablesRecord;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.tables.catalog.Tables;
import io.kelpline.tables.stage.Stages;
import io.kelpline.tables.storage.CountedStorage;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.IOException;
import java.time.Instant;
import java.util.List;

/** Checkpoints as a command sees them, before any pipeline runs. */
public final class Checkpoints {
  private Checkpoints() {}

  public static CheckpointStorage open(Location checkpoint, Options options) {
    return new CountedStorage(checkpoint, HadoopSettings.of(options), new Metrics());
  }

  /** A Spark query's checkpoint stands for the stage of its Kelpline source. */
  static Location stageOr(Location folder, Options options) {
    if (folder.isInCatalog()) {
      return folder;
    }
    List<Location> stages;
    try {
      stages = Stages.in(folder, HadoopSettings.of(options));
    } catch (IOException e) {
      throw new KelplineException("Cannot read %s: %s.".formatted(folder, Outages.describe(e)), e);
    }
    if (stages.size() > 1) {
      throw new UsageException(
          "This query has several Kelpline sources. Name one of: %s."
              .formatted(Joiner.on(", ").join(Lists.transform(stages, Location::parent))));
    }
    return stages.isEmpty() ? folder : stages.get(0);
  }

  /** Refuses what a start with {@code tablePerFolder} would refuse, and changes nothing. */
  public static void checkFolderOfTables(PipelineSpec whole) throws IOException {
    FolderTablesRecord.check(
        whole,
        Tables.open(whole.table(), whole.options(), HadoopSettings.of(whole.options())),
        open(whole.checkpoint(), whole.options()));
  }

  /**
   * Checks, and stores SOURCE and the options for later commands. Call it before any table starts.
   */
  public static void claimFolderOfTables(PipelineSpec whole, Instant startedAt) throws IOException {
    checkFolderOfTables(whole);
    FolderTablesRecord.write(whole, open(whole.checkpoint(), whole.options()), startedAt);
  }

  /** For a start of one of the folders, whose options must not become those of all. */
  public static void joinFolderOfTables(PipelineSpec whole, Instant startedAt) throws IOException {
    if (FolderTablesRecord.source(open(whole.checkpoint(), whole.options())).isPresent()) {
      checkFolderOfTables(whole);
    } else {
      claimFolderOfTables(whole, startedAt);
    }
  }
}
