package io.kelpline.cli.service;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kelpline.core.Dependency;
import io.kelpline.core.Outages;
import io.kelpline.core.Wait;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.metrics.Series;
import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.Location;
import io.kelpline.notifier.Topic;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Asks the store and Kafka for a sign of life every few seconds. An idle process has no work that
 * could fail, and work on a frozen server fails only after a long timeout.
 */
public final class Lookout implements Closeable {
  private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(2);
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final ScheduledExecutorService threads =
      Executors.newScheduledThreadPool(
          2, new ThreadFactoryBuilder().setNameFormat("kelpline-lookout").setDaemon(true).build());
  private final List<Check> checks;

  /** The store and the topic stay the caller's to close. */
  public Lookout(FileStore store, Topic topic, Metrics metrics) {
    Location source = store.source();
    checks =
        List.of(
            new Check(
                "store",
                source.isLocal() ? Dependency.FOLDER : Dependency.FILER,
                source.toString(),
                () -> store.stat(source.prefix() + ".kelpline")),
            new Check("kafka", Dependency.KAFKA, topic.bootstrapServers(), topic::ping));
    Series reachable =
        Series.named("reachable", "1 while it answers a check every 2 seconds, else 0.");
    for (Check check : checks) {
      metrics.gauge(reachable.with("service", check.label), () -> check.outage().isEmpty() ? 1 : 0);
      var unused =
          threads.scheduleWithFixedDelay(
              check::run, 0, BETWEEN_CHECKS.toMillis(), TimeUnit.MILLISECONDS);
    }
  }

  public List<Wait> waitingFor() {
    return checks.stream().flatMap(check -> check.outage().stream()).toList();
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private static final class Check {
    private final String label;
    private final Dependency dependency;
    private final String address;
    private final Outages.Action question;

    // From the first question that has had no good answer.
    private @Nullable Instant unansweredSince;
    private @Nullable String failure;

    Check(String label, Dependency dependency, String address, Outages.Action question) {
      this.label = label;
      this.dependency = dependency;
      this.address = address;
      this.question = question;
    }

    void run() {
      asking();
      try {
        question.run();
        answered();
      } catch (IOException | RuntimeException e) {
        failed(e);
      }
    }

    private synchronized void asking() {
      if (unansweredSince == null) {
        unansweredSince = Instant.now();
      }
    }

    private synchronized void answered() {
      unansweredSince = null;
      failure = null;
    }

    private synchronized void failed(Exception cause) {
      String words = Outages.describe(cause);
      failure = Character.toUpperCase(words.charAt(0)) + words.substring(1) + ".";
    }

    synchronized Optional<Wait> outage() {
      if (unansweredSince == null
          || (failure == null && Instant.now().isBefore(unansweredSince.plus(PATIENCE)))) {
        return Optional.empty();
      }
      return Optional.of(
          dependency.downSince(
              unansweredSince,
              failure == null ? "There is no answer from %s.".formatted(address) : failure));
    }
  }
}
