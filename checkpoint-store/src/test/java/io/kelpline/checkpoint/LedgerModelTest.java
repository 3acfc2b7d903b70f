package io.kelpline.checkpoint;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;

class LedgerModelTest {
  private static final List<String> PATHS =
      List.of(
          "/a",
          "/a/b",
          "/a/b\0",
          "/a/bc",
          "/a0",
          "/\uFF5E",
          "/\uD83D\uDE00",
          "/a/3f2b8c1e-9d4a-4f6b-8a7c-0e1d2c3b4a59.json",
          "/a/3f2b8c1e-9d4a-4f6b-8a7c-0e1d2c3b4a59.json.1",
          "/a/3f2b8c00-0000-4f6b-8a7c-0e1d2c3b4a59.json",
          "/a/3f2b8",
          "/a/1/b",
          "/a/007/b",
          "/k=1/b",
          "/a/k=1/b");

  enum Event {
    COMMIT,
    SKIP_NUMBERS,
    WRITE_TWICE,
    UNCOMMITTED,
    RESTART,
    KILL,
    KILL_AND_WIPE,
    RIVAL,
    FREEZE,
    WAKE,
    COPY
  }

  record Step(Event event, List<Change> changes, int choice) {}

  @Property(tries = 20, seed = "7", shrinking = ShrinkingMode.OFF)
  void holdsExactlyWhatWasCommittedWhateverHappens(@ForAll("steps") List<Step> steps)
      throws IOException {
    Path folder = Files.createTempDirectory("ledger");
    try (Pipeline pipeline = new Pipeline(folder)) {
      new Run(pipeline).play(steps);
    } finally {
      Scratch.remove(folder);
    }
  }

  @Provide
  Arbitrary<List<Step>> steps() {
    Arbitrary<Event> events =
        Arbitraries.oneOf(Arbitraries.just(Event.COMMIT), Arbitraries.of(Event.class));
    return Combinators.combine(
            events, changes().list().ofMaxSize(6), Arbitraries.integers().between(0, 99))
        .as(Step::new)
        .list()
        .ofSize(30);
  }

  private static Arbitrary<Change> changes() {
    Arbitrary<Change> puts =
        Combinators.combine(
                Arbitraries.of(PATHS),
                Arbitraries.of(0, 1, 2, 300),
                Arbitraries.of(0L, 1L, -1L, 256L),
                Arbitraries.of(true, true, false),
                Arbitraries.of(
                    Status.LOADED, Status.LOADED, Status.HELD, Status.FAILED, Status.SKIPPED),
                Arbitraries.of(1200, 1200, 1200, 0),
                Arbitraries.of(5L, 5L, 6L),
                Arbitraries.of(PATHS).list().ofMaxSize(2).injectNull(0.5))
            .as(
                (path, sequence, origin, holds, status, size, digest, loadedAs) -> {
                  FileRecord plain = Samples.withSize(Samples.loaded(path, sequence, origin), size);
                  List<RowSet> rowSets =
                      loadedAs == null
                          ? plain.content().rowSets()
                          : loadedAs.stream().map(as -> new RowSet(as, plain.version())).toList();
                  FileRecord record =
                      plain
                          .withoutRows(status, null)
                          .withContent(new Content(digest, null, true, rowSets));
                  return new Change.Put(holds ? record : record.withContent(null));
                });
    Arbitrary<Change> forgets = Arbitraries.of(PATHS).map(Change.Forget::new);
    Arbitrary<Change> settings =
        Combinators.combine(Arbitraries.of("", "format"), Arbitraries.of("", "csv").injectNull(0.3))
            .as(Change.Setting::new);
    return Arbitraries.oneOf(List.of(puts, puts, puts, puts, forgets, settings));
  }

  private static final class Run {
    private final Pipeline pipeline;
    private final List<RecordId> everCommitted = new ArrayList<>(List.of(RecordId.NONE));
    private final Deque<Runnable> frozen = new ArrayDeque<>();
    private Pipeline.Driver driver;

    Run(Pipeline pipeline) throws IOException {
      this.pipeline = pipeline;
      pipeline.options = pipeline.options.with("checkpointSnapshotBatches", "2");
      driver = pipeline.start();
    }

    void play(List<Step> steps) throws IOException {
      try {
        for (Step step : steps) {
          everCommitted.add(pipeline.committed);
          take(step);
          driver.ledger.settle();
          pipeline.model.check(driver.ledger);
        }
      } finally {
        frozen.forEach(Runnable::run);
      }
      pipeline.checkCopy();
    }

    private void take(Step step) throws IOException {
      List<Change> never = List.of(Samples.put("/never", 0, 1));
      switch (step.event()) {
        case COMMIT -> driver.commit(1, step.changes());
        case SKIP_NUMBERS -> {
          pipeline.write(driver.next(1), pipeline.committed, never);
          driver.commit(3, step.changes());
        }
        case WRITE_TWICE -> {
          pipeline.write(driver.next(1), pipeline.committed, never);
          driver.commit(1, step.changes());
        }
        case UNCOMMITTED -> pipeline.write(driver.next(1), pipeline.committed, never);
        case RESTART -> {
          driver.ledger.close();
          pipeline.options =
              pipeline.options.with(
                  "checkpointCompression",
                  List.of("zstd", "snappy", "lz4", "none").get(step.choice() % 4));
          driver = pipeline.start();
        }
        case KILL, KILL_AND_WIPE -> {
          driver.kill();
          if (step.event() == Event.KILL_AND_WIPE) {
            Scratch.remove(pipeline.local);
          }
          driver = pipeline.start();
        }
        case RIVAL -> {
          RecordId seen = everCommitted.get(step.choice() % everCommitted.size());
          pipeline.write(new RecordId(seen.epoch() + 1, 0), seen, List.of());
        }
        case FREEZE -> freeze(step, never);
        case WAKE -> {
          if (!frozen.isEmpty()) {
            frozen.pop().run();
            pipeline.checkCopy();
          }
        }
        case COPY -> pipeline.checkCopy();
      }
    }

    /** Stops the driver's upkeep at any one of its calls, and starts a successor. */
    private void freeze(Step step, List<Change> never) throws IOException {
      Pipeline.Driver stale = driver;
      CompletableFuture<Boolean> stopped = new CompletableFuture<>();
      CompletableFuture<Boolean> woken = new CompletableFuture<>();
      AtomicInteger callsLeft = new AtomicInteger(step.choice() % 16);
      stale.storage.watcher =
          call -> {
            if (callsLeft.getAndDecrement() == 0) {
              stopped.complete(true);
              woken.join();
            }
          };
      while (!stopped.isDone()) {
        stale.commit(1, step.changes());
        CompletableFuture.anyOf(
                stopped,
                CompletableFuture.runAsync(stale.ledger::settle, task -> new Thread(task).start()))
            .join();
      }
      stale.commit(1, step.changes());
      stale.commit(1, List.of());
      frozen.push(
          () -> {
            woken.complete(true);
            try {
              pipeline.write(stale.next(1), stale.ledger.position(), never);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
            stale.ledger.close();
          });
      driver = pipeline.start();
    }
  }
}
