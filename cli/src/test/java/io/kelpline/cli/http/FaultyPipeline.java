package io.kelpline.cli.http;

import io.kelpline.core.Wait;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A pipeline whose troubles a test sets. */
final class FaultyPipeline implements ShownPipeline {
  static final Instant SINCE = Instant.parse("2026-05-01T08:00:00Z");

  volatile boolean stuck;
  volatile boolean suspended;
  volatile Optional<String> problem = Optional.empty();
  volatile List<Wait> waitingFor = List.of();

  private final String name;
  private final @Nullable FileAnswers files;

  FaultyPipeline(String name, @Nullable FileAnswers files) {
    this.name = name;
    this.files = files;
  }

  static List<Wait> waiting(String what) {
    return List.of(Wait.of(what, SINCE));
  }

  static ShownJob job(List<? extends ShownPipeline> pipelines, String... refusedFolders) {
    return new ShownJob() {
      @Override
      public List<? extends ShownPipeline> pipelines() {
        return pipelines;
      }

      @Override
      public List<String> refusedFolders() {
        return List.of(refusedFolders);
      }
    };
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Optional<String> problem() {
    return problem;
  }

  @Override
  public boolean isSuspended() {
    return suspended;
  }

  @Override
  public Optional<FileAnswers> files() {
    return Optional.ofNullable(files);
  }

  @Override
  public Instant idleSince() {
    return SINCE;
  }

  @Override
  public boolean isAlive() {
    return !stuck;
  }

  @Override
  public List<Wait> waitingFor() {
    return waitingFor;
  }
}
