package io.kelpline.cli.service;

import com.google.common.collect.Streams;
import io.kelpline.cli.config.NamedPipeline;
import io.kelpline.cli.http.ShownJob;
import io.kelpline.cli.http.ShownPipeline;
import io.kelpline.core.KelplineException;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.ingest.Host;
import io.kelpline.ingest.Pipeline;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The pipelines of a process: those that it was given, and those of folders as they appear. */
public final class Roster implements ShownJob, AutoCloseable {
  /**
   * What holds for all of them.
   *
   * @param isLone there is one table, which has no name and whose failure is the process's
   * @param mostFolders how many tables one {@code tablePerFolder} may have
   * @param listeners gives the listener of the pipeline with a name and arguments
   */
  record Terms(
      Pipeline.Mode mode,
      boolean isLone,
      Instant startedAt,
      int mostFolders,
      Metrics metrics,
      BiFunction<String, List<String>, CommitListener> listeners) {}

  private interface Closing {
    void close() throws InterruptedException;
  }

  private final Terms terms;
  private final List<HostedPipeline> hosted = new CopyOnWriteArrayList<>();
  private final List<FolderWatcher> watchers = new ArrayList<>();
  private final CompletableFuture<List<Outcome>> ended = new CompletableFuture<>();
  private final HostedPipeline.Neighbours neighbours =
      new HostedPipeline.Neighbours() {
        @Override
        public boolean anyAlive() {
          return hosted.stream().anyMatch(each -> each.pipeline().isPresent() && each.isAlive());
        }

        @Override
        public void takenOver() {
          endIfSucceeded();
        }
      };
  private volatile @Nullable Host host;
  private boolean closed;

  Roster(List<NamedPipeline> pipelines, Terms terms) {
    this.terms = terms;
    for (NamedPipeline each : pipelines) {
      if (each.folders().isPresent() && !each.isSuspended()) {
        watchers.add(
            new FolderWatcher(each, terms, this::startFolder, ended::completeExceptionally));
      } else {
        hosted.add(new HostedPipeline(each, /* isNew= */ false, terms, neighbours));
      }
    }
  }

  /** Completes when a run that ends has ended, and fails if the process cannot go on. */
  CompletableFuture<List<Outcome>> start(Host shared) {
    host = shared;
    hosted.forEach(each -> each.start(shared));
    if (terms.mode() == Pipeline.Mode.CONTINUOUS) {
      watchers.forEach(watcher -> shared.observe(watcher::hear));
    }
    CompletableFuture<Void> listed = allOf(watchers.stream().map(FolderWatcher::start));
    if (terms.mode() == Pipeline.Mode.CONTINUOUS && !terms.isLone()) {
      return ended;
    }
    return listed
        .thenCompose(done -> allOf(meantToRun().map(HostedPipeline::outcome)))
        .thenApply(done -> outcomes())
        .applyToEither(ended, outcomes -> outcomes);
  }

  private static CompletableFuture<Void> allOf(Stream<CompletableFuture<?>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
  }

  private Stream<HostedPipeline> meantToRun() {
    return hosted.stream().filter(each -> !each.isSuspended());
  }

  private List<Outcome> outcomes() {
    return Stream.concat(
            watchers.stream()
                .flatMap(
                    each ->
                        each.problem().stream()
                            .map(problem -> Outcome.failed(each.name(), problem, new Tally()))),
            meantToRun().map(each -> each.outcome().join()))
        .toList();
  }

  private synchronized HostedPipeline startFolder(NamedPipeline folder, boolean isNew) {
    if (closed) {
      throw new CancellationException("Stopped while looking for folders");
    }
    var pipeline = new HostedPipeline(folder, isNew, terms, neighbours);
    hosted.add(pipeline);
    pipeline.start(Objects.requireNonNull(host));
    return pipeline;
  }

  /** A command may take one table for a while. Whoever takes most is this process's successor. */
  private void endIfSucceeded() {
    long lost = hosted.stream().filter(HostedPipeline::isTakenOver).count();
    long kept = meantToRun().filter(each -> each.isWanted() && each.problem().isEmpty()).count();
    if (lost > kept && terms.mode() == Pipeline.Mode.CONTINUOUS) {
      ended.completeExceptionally(
          new KelplineException(
              "Another Kelpline driver has taken over most of this process's tables, so this one stops. Run one driver for each table."));
    }
  }

  /** One for each table, also if it does not run. */
  public List<HostedPipeline> tables() {
    return List.copyOf(hosted);
  }

  @Override
  public List<ShownPipeline> pipelines() {
    return Streams.<ShownPipeline>concat(
            watchers.stream().filter(FolderWatcher::isShown),
            hosted.stream().filter(HostedPipeline::isWanted))
        .toList();
  }

  @Override
  public List<String> refusedFolders() {
    return watchers.stream().flatMap(watcher -> watcher.refusals().stream()).toList();
  }

  /** Stops all at the same time, so that it takes no longer than the slowest. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    allOf(
            Stream.concat(
                watchers.stream().map(each -> aside(each::close)),
                hosted.stream().map(each -> aside(each::close))))
        .join();
  }

  private static CompletableFuture<Void> aside(Closing closing) {
    return CompletableFuture.runAsync(
        () -> {
          try {
            closing.close();
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        },
        task -> new Thread(task, "kelpline-stop").start());
  }
}
