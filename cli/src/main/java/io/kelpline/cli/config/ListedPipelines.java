package io.kelpline.cli.config;

import io.kelpline.core.KelplineException;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.engine.spec.FolderTables;
import io.kelpline.engine.spec.IneffectiveOptions;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.notifier.PathFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Makes pipelines of a file's {@code pipelines:}. It asks no store. */
public final class ListedPipelines {
  private ListedPipelines() {}

  /** All of them, in the file's order. One that is misconfigured has a problem. */
  public static Pipelines of(Config config, Location source, Options given) {
    var shared = new SharedOptions(config, given);
    List<Overlaps.Claim> claims = new ArrayList<>();
    for (PipelineEntry entry : config.entries()) {
      NamedPipeline pipeline =
          NamedPipeline.attempt(
              entry.name(),
              config.fileArguments(),
              entry.isSuspended(),
              () -> spec(entry, source, config, shared));
      claims.add(new Overlaps.Claim(pipeline, read(entry, source), written(entry, pipeline)));
    }
    return new Pipelines(source, shared.options(), Overlaps.refuse(claims));
  }

  /** The one of that name, or for KEY/FOLDER that folder's. Throws its problem, if it has one. */
  public static NamedPipeline pick(Pipelines pipelines, String name) {
    int slash = name.indexOf('/');
    String key = slash < 0 ? name : name.substring(0, slash);
    NamedPipeline found =
        pipelines.all().stream()
            .filter(each -> each.name().equals(key))
            .findFirst()
            .orElseThrow(() -> PipelineFlag.unknown(name, names(pipelines)));
    var unused = found.spec();
    if (slash >= 0 && found.folders().isEmpty()) {
      throw PipelineFlag.unknown(name, names(pipelines));
    }
    return slash < 0 ? found : found.folder(name.substring(slash + 1));
  }

  public static List<String> names(Pipelines pipelines) {
    return pipelines.all().stream()
        .map(each -> each.name() + (each.folders().isPresent() ? "/FOLDER" : ""))
        .toList();
  }

  private static PipelineSpec spec(
      PipelineEntry entry, Location source, Config config, SharedOptions shared) {
    if (entry.mistake().isPresent()) {
      throw entry.mistake().get();
    }
    Optional<String> flaw = FolderTables.flawIn(entry.name());
    if (flaw.isPresent()) {
      throw new UsageException("Rename the pipeline: %s.".formatted(flaw.get()));
    }
    Options options = OptionTable.checked(config.layered(entry));
    shared.requireAgreement(entry, config.topLevelOptions());
    // The top-level options are defaults, which need not suit every pipeline.
    Map<String, String> own = new TreeMap<>(entry.options());
    own.keySet().removeIf(config.flagOptions()::containsKey);
    IneffectiveOptions.refuse(Options.of(own), options);
    Location folder = folder(entry, source);
    if (!folder.equals(source)
        && !new PathFilter(source, Options.defaults(), List.of()).enters(folder.path())) {
      throw new UsageException(
          "folder '%s' is named like an unfinished upload, which the notifier passes over. Rename it."
              .formatted(entry.folder()));
    }
    Location table = table(entry);
    var spec = new PipelineSpec(folder, table, checkpoint(entry, table), options);
    boolean hasOwnArchive = Options.of(own).isSet(IngestOptions.ARCHIVE_DIR);
    return hasOwnArchive ? spec : spec.archivingBelow(entry.name());
  }

  private static Location folder(PipelineEntry entry, Location source) {
    return entry.folder().isEmpty() ? source : source.child(entry.folder());
  }

  private static Optional<Location> read(PipelineEntry entry, Location source) {
    try {
      return Optional.of(folder(entry, source));
    } catch (UsageException itsProblemAlready) {
      return Optional.empty();
    }
  }

  private static Location table(PipelineEntry entry) {
    return Location.parseTable("table", entry.require("table", "where its table is"));
  }

  private static Location checkpoint(PipelineEntry entry, Location table) {
    return Optional.ofNullable(entry.settings().get("checkpoint"))
        .map(text -> Location.parse("checkpoint", text))
        .orElseGet(() -> PipelineSpec.requireDefaultCheckpoint(table));
  }

  /** Also a misconfigured pipeline may have a table, which the others must keep away from. */
  private static List<Location> written(PipelineEntry entry, NamedPipeline pipeline) {
    List<Location> folders = new ArrayList<>();
    try {
      folders.add(table(entry));
      folders.add(checkpoint(entry, folders.get(0)));
      PipelineSpec spec = pipeline.spec();
      if (spec.archives()) {
        folders.add(spec.source().withPath(spec.archive()));
      }
    } catch (KelplineException e) {
      // It is that pipeline's problem already.
    }
    return folders;
  }
}
