package io.kelpline.core.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Uninterruptibles;
import io.kelpline.core.store.Location;
import io.kelpline.core.store.StoreEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderWatchTest {
  private final List<StoreEvent> events = new CopyOnWriteArrayList<>();
  private final CountDownLatch listenerMayGoOn = new CountDownLatch(1);
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  @TempDir Path root;

  @AfterEach
  void stop() {
    thread.shutdownNow();
  }

  @Test
  void anOverflowIsALossAndFoldersMadeMeanwhileAreWatched() throws IOException {
    watch(WatchedFolders.INOTIFY);
    for (int i = 0; i < 2000; i++) {
      Files.createFile(root.resolve("f" + i));
    }
    Files.createDirectory(root.resolve("late"));
    listenerMayGoOn.countDown();

    awaitLoss();
    awaitReportOf(Files.createFile(root.resolve("late/a.csv")));
  }

  @Test
  void anotherFoldersFileDoesNotWaitWhileAFloodedOneIsListed() throws IOException {
    Path flooded = Files.createDirectory(root.resolve("flooded"));
    Path quiet = Files.createDirectory(root.resolve("quiet")).resolve("a.csv");
    var registrations = new AtomicInteger();
    watch(
        (path, service) -> {
          if (path.equals(flooded) && registrations.incrementAndGet() == 2) {
            Files.createFile(quiet);
            // Java's watch service gives no sign that it has taken an event from the kernel.
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(500));
          }
          return WatchedFolders.INOTIFY.register(path, service);
        });
    for (int i = 0; i < 2000; i++) {
      Files.createFile(flooded.resolve("f" + i));
    }
    listenerMayGoOn.countDown();

    StoreEvent.Lost loss = awaitLoss();

    assertThat(List.copyOf(events).subList(0, events.indexOf(loss)))
        .anyMatch(
            event ->
                event instanceof StoreEvent.Changed changed
                    && changed.file().path().equals(quiet.toString()));
  }

  @Test
  void aFolderPastTheWatchLimitIsALossAndIsWatchedOnceThereIsRoom() throws IOException {
    Path folder = Files.createDirectory(root.resolve("many"));
    AtomicBoolean full = new AtomicBoolean(true);
    listenerMayGoOn.countDown();
    watch(
        (path, service) -> {
          if (path.endsWith("many") && full.get()) {
            throw new IOException("User limit of inotify watches reached");
          }
          return WatchedFolders.INOTIFY.register(path, service);
        });
    Instant unseenAt = Instant.now();
    full.set(false);

    StoreEvent.Lost loss = awaitLoss();
    assertThat(unseenAt).isBetween(loss.from(), loss.at());
    awaitReportOf(Files.createFile(folder.resolve("a.csv")));
  }

  @Test
  void aWriteThatWasSeenAlreadyIsNotReportedAgain(@TempDir Path outside) throws IOException {
    Path file = Files.createFile(root.resolve("a.csv"));
    // Writes to a file that has lost its name are still reported under that name.
    try (var unlinked = Files.newOutputStream(file)) {
      Files.delete(file);
      listenerMayGoOn.countDown();
      watch(WatchedFolders.INOTIFY);
      Files.move(Files.writeString(outside.resolve("a.csv"), "1"), file);
      awaitReportOf(file);

      unlinked.write('2');
      awaitReportOf(Files.createFile(root.resolve("last")));
    }

    assertThat(events).filteredOn(StoreEvent.Changed.class::isInstance).hasSize(2);
  }

  @Test
  void versionsAndOriginsNeverChange() {
    var file =
        Inodes.file("/a", 42, 7, null, Instant.ofEpochSecond(1_700_000_000, 5), Instant.EPOCH);

    assertThat(file.version() + " " + file.origin()).isEqualTo("381885bcd9883bb2 b6acc39989d27df8");
  }

  private void watch(WatchedFolders.Registrar registrar) {
    LocalStore store = new LocalStore(Location.parseSource(root.toString()));
    var unused =
        thread.submit(
            () -> {
              try (FolderWatch watch = new FolderWatch(store, registrar, this::listen)) {
                watch.run(Optional.empty());
              }
              return null;
            });
    await().until(() -> !events.isEmpty());
  }

  private void listen(StoreEvent event) {
    events.add(event);
    Uninterruptibles.awaitUninterruptibly(listenerMayGoOn);
  }

  private StoreEvent.Lost awaitLoss() {
    return (StoreEvent.Lost)
        await()
            .atMost(Duration.ofSeconds(30))
            .until(
                () -> events.stream().filter(StoreEvent.Lost.class::isInstance).findFirst(),
                Optional::isPresent)
            .orElseThrow();
  }

  private void awaitReportOf(Path file) throws IOException {
    String path = file.toRealPath().toString();
    await()
        .until(
            () ->
                events.stream()
                    .anyMatch(
                        event ->
                            event instanceof StoreEvent.Changed change
                                && change.file().path().equals(path)));
  }
}
