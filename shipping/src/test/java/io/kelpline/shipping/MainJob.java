package io.kelpline.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** {@code kelpline run} with its notifier, Kafka and Spark, of which {@code --once} starts none. */
final class MainJob {
  private MainJob() {}

  /** Loads the files that are there, and one that comes later, in the C locale. */
  static Processes.Child assertLoads(Orders orders, Path kelpline, Processes processes)
      throws Exception {
    String http = Endpoint.freeAddress();
    var run =
        processes.start(
            "run",
            Map.of("LC_ALL", "C"),
            List.of(
                kelpline,
                "run",
                orders.source(),
                orders.table(),
                "--http",
                http,
                "-oquietPeriod=0"));
    var endpoint = new Endpoint(run, http);
    endpoint.awaitRows(orders.rows().size());
    Processes.await("the job is ready").until(() -> endpoint.answers("/readyz"));

    orders.add(1_000, 4, "");
    endpoint.awaitRows(orders.rows().size());
    run.process().destroy();

    assertThat(run.exitCode()).isZero();
    orders.assertLoaded(processes, kelpline);
    return run;
  }
}
