package io.kelpline.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutagesTest {
  private final AtomicInteger calls = new AtomicInteger();

  @Test
  void triesUntilItWorks() {
    String answer =
        Outages.waitedOut()
            .get(
                "read",
                () ->
                    switch (calls.incrementAndGet()) {
                      case 1 -> throw new IOException("down");
                      case 2 -> throw new UncheckedIOException(new IOException("down"));
                      default -> "back";
                    });

    assertThat(answer).isEqualTo("back");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 50, 150})
  void endsInOneSentencePastAnyDeadline(int millis) {
    Outages outages = Outages.fatalAfter(Duration.ofMillis(millis));

    assertThatThrownBy(() -> outages.run("read /in", failing(new IOException("refused.\n at"))))
        .isExactlyInstanceOf(KelplineException.class)
        .hasMessage("Cannot read /in: refused. Run again when it is back; nothing is lost.");
  }

  @Test
  void doesNotRetryAFullDisk() {
    var full = new IOException("write failed", new IOException("No space left on device"));

    assertThatThrownBy(() -> Outages.waitedOut().run("commit", failing(full)))
        .isExactlyInstanceOf(KelplineException.class)
        .hasMessageContaining("Free some space");
    assertThat(calls).hasValue(1);
  }

  static Stream<Arguments> refusals() {
    return Stream.of(
        Arguments.of(new RefusedException("it is locked. Unlock it"), "it is locked. Unlock it."),
        Arguments.of(new AccessDeniedException("/a"), "Give Kelpline's user access"),
        Arguments.of(new FileNotFoundException("/a (Permission denied)"), "user access"),
        Arguments.of(new IOException("Permission denied"), "user access"),
        Arguments.of(new FileSystemException("/a", null, "Read-only file system"), "writable"),
        Arguments.of(new NotDirectoryException("/a"), "in the way"),
        Arguments.of(new FileNotFoundException("/a/b (Not a directory)"), "in the way"),
        Arguments.of(new FileSystemException("/a", null, "File name too long"), "shorter path"));
  }

  @ParameterizedTest
  @MethodSource("refusals")
  void doesNotRetryARefusalHoweverItIsWrapped(IOException refusal, String wayOut) {
    var wrapped = new IOException("write failed", new UncheckedIOException(refusal));

    for (IOException failure : List.of(refusal, wrapped)) {
      assertThat(Outages.retryCanHelp(failure)).isFalse();
      assertThatThrownBy(() -> Outages.waitedOut().run("commit", failing(failure)))
          .isExactlyInstanceOf(KelplineException.class)
          .hasMessageContainingAll(Outages.describe(refusal), wayOut);
    }
    assertThat(calls).hasValue(2);
  }

  @Test
  void theSameWordsInANameOrFromTheNetworkAreAnOutage() {
    assertThat(
            List.of(
                new FileNotFoundException("/Permission denied/a (Input/output error)"),
                new IOException("no answer", new SocketException("Permission denied")),
                new IOException("the filer does not answer (Operation not permitted)")))
        .allMatch(Outages::retryCanHelp);
  }

  @Test
  void passesOnWhatIsNoOutage() {
    var fault = new UsageException("wrong");
    Outages.Action action =
        () -> {
          throw fault;
        };

    assertThatThrownBy(() -> Outages.waitedOut().run("read", action)).isSameAs(fault);
  }

  @Test
  void anInterruptStopsItAndStaysSet() {
    Thread.currentThread().interrupt();

    assertThatThrownBy(() -> Outages.waitedOut().run("read", failing(new IOException("down"))))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void describesFailuresWhoseMessageIsOnlyAPathOrNothing() {
    assertThat(Outages.describe(new AccessDeniedException("/a")))
        .isEqualTo("permission denied for /a");
    assertThat(Outages.describe(new NoSuchFileException("/a"))).isEqualTo("/a does not exist");
    assertThat(Outages.describe(new FileAlreadyExistsException("/a")))
        .isEqualTo("/a already exists");
    assertThat(Outages.describe(new NotDirectoryException("/a"))).isEqualTo("/a is not a folder");
    assertThat(Outages.describe(new IOException("\nlate start."))).isEqualTo("late start");
    assertThat(Outages.describe(new UncheckedIOException(new EOFException())))
        .isEqualTo("EOFException");
  }

  private Outages.Action failing(IOException failure) {
    return () -> {
      calls.incrementAndGet();
      throw failure;
    };
  }

  @Test
  void namesEveryOutageThatItWaitsOut() throws InterruptedException {
    Outages outages = Outages.waitedOut();
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (String what : List.of("read", "publish", "read")) {
        threads.execute(
            new FutureTask<>(
                () -> outages.run(what, "/in", failing(new IOException("down"))), true));
      }
      await()
          .untilAsserted(
              () ->
                  assertThat(outages.ongoing())
                      .map(wait -> wait.what() + ". " + wait.detail())
                      .containsExactlyInAnyOrder(
                          "a way to publish. Cannot publish /in: down.",
                          "a way to read. Cannot read /in: down."));
    } finally {
      threads.shutdownNow();
    }
    assertThat(threads.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
    assertThat(outages.ongoing()).isEmpty();
  }
}
