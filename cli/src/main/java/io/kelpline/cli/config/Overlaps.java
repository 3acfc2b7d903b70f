package io.kelpline.cli.config;

import com.google.common.base.Splitter;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.engine.spec.FolderTables;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.notifier.PathFilter;
import java.util.List;
import java.util.Optional;

/** Finds the pipelines of one file that would harm each other. */
final class Overlaps {
  /** A pipeline with the folders that it reads and writes to, as far as they are known. */
  record Claim(NamedPipeline pipeline, Optional<Location> read, List<Location> written) {}

  private Overlaps() {}

  /** The pipelines again, those that must not run with a problem. */
  static List<NamedPipeline> refuse(List<Claim> claims) {
    return claims.stream().map(claim -> checked(claim, claims)).toList();
  }

  private static NamedPipeline checked(Claim claim, List<Claim> all) {
    NamedPipeline pipeline = claim.pipeline();
    if (pipeline.problem().isPresent()) {
      return pipeline;
    }
    PipelineSpec spec = pipeline.spec();
    PathFilter filter = spec.filter();
    return all.stream()
        .filter(other -> !other.pipeline().name().equals(pipeline.name()))
        .flatMap(
            other ->
                writesWith(claim, other)
                    .or(() -> readsTableOf(spec, filter, other))
                    .or(() -> cleansFilesOf(spec, filter, other))
                    .stream())
        .findFirst()
        .map(why -> pipeline.with(new UsageException(why)))
        .orElse(pipeline);
  }

  // Both stop, since nothing tells which of the two is the mistake.
  private static Optional<String> writesWith(Claim claim, Claim other) {
    for (Location own : claim.written()) {
      for (Location theirs : other.written()) {
        if (takesUp(claim.pipeline(), own, theirs) || takesUp(other.pipeline(), theirs, own)) {
          return Optional.of(
              "It writes to %s, and the pipeline %s to %s. Give each a table, a checkpoint and any archiveDir of its own, outside the other's."
                  .formatted(own, other.pipeline().name(), theirs));
        }
      }
    }
    return Optional.empty();
  }

  /** A folder of tables has room for another table under a name that it leaves out. */
  private static boolean takesUp(NamedPipeline owner, Location outer, Location inner) {
    if (!outer.sharesStoreWith(inner) || !holds(outer, inner.path())) {
      return false;
    }
    Optional<FolderTables> folders = owner.folders();
    if (folders.isEmpty() || outer.path().equals(inner.path())) {
      return true;
    }
    String name = Splitter.on('/').splitToList(outer.relative(inner.path())).get(0);
    return !folders.get().leavesOut(name);
  }

  private static Optional<String> readsTableOf(PipelineSpec spec, PathFilter filter, Claim other) {
    for (Location theirs : other.written()) {
      Optional<String> path = theirs.possiblePathIn(spec.source());
      if (path.isPresent()
          && (filter.enters(path.get())
              || holds(spec.source().withPath(path.get()), spec.source().path()))) {
        return Optional.of(
            "It would load the files that the pipeline %s writes to %s. Move that out of its folder, or leave it out with exclude."
                .formatted(other.pipeline().name(), theirs));
      }
    }
    return Optional.empty();
  }

  private static Optional<String> cleansFilesOf(PipelineSpec spec, PathFilter filter, Claim claim) {
    if (!spec.cleansSource() || claim.read().isEmpty()) {
      return Optional.empty();
    }
    NamedPipeline other = claim.pipeline();
    Location folder = claim.read().get();
    // One that is misconfigured needs its files once it has been mended.
    PathFilter theirs =
        other.problem().isPresent()
            ? new PathFilter(folder, Options.defaults(), List.of())
            : other.spec().filter();
    return filter.enters(folder.path()) || theirs.enters(spec.source().path())
        ? Optional.of(
            "Its cleanSource could remove a file before the pipeline %s has loaded it, as their folders overlap. Drop cleanSource, or give each a folder of its own."
                .formatted(other.name()))
        : Optional.empty();
  }

  private static boolean holds(Location folder, String path) {
    return folder.path().equals(path) || folder.contains(path);
  }
}
