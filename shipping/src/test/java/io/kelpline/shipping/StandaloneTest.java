package io.kelpline.shipping;

import static io.kelpline.shipping.Processes.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.servers.EmbeddedKafka;
import io.kelpline.servers.PortBlock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * The job on a master and two workers of one core each: once, on a real-time query, and on a
 * trigger. Each time, an executor is killed while it reads a large file.
 */
@Slow
class StandaloneTest {
  // Spark logs this after each micro-batch. A real-time query's batch lasts five minutes.
  private static final Pattern BATCH_ENDED = Pattern.compile("Streaming query made progress");

  @TempDir Path folder;
  @RegisterExtension final Processes processes = new Processes(() -> folder);

  private final Map<String, String> environment =
      Map.of("KELPLINE_SPARK_SECRET", UUID.randomUUID().toString(), "LC_ALL", "C");
  private final List<Processes.Child> workers = new ArrayList<>();
  private Distribution installed;
  private Path config;
  private Orders orders;
  private int files = 200;

  @Test
  void everyRowLandsOnceThoughExecutorsAreKilled() throws Exception {
    installed = Distribution.unpack(folder.resolve("un packed"), processes);
    config = folder.resolve("standalone.yaml");
    orders = Orders.write(folder, files, 200);
    startCluster();
    try (var kafka = EmbeddedKafka.start(folder.resolve("kafka"))) {
      loadOnce(kafka.bootstrapServers());
      // Two cores can spare one for the query, but not two.
      follow(kafka.bootstrapServers(), 1, /* realTime= */ true);
      follow(kafka.bootstrapServers(), 2, /* realTime= */ false);
    }
    workers.forEach(worker -> worker.process().destroy());
    orders.assertLoaded(processes, installed.kelpline());
  }

  private void startCluster() throws Exception {
    Path spark = installed.bin().resolve("kelpline-spark");
    var open =
        processes.start("no-secret", Map.of("KELPLINE_SPARK_SECRET", ""), List.of(spark, "master"));
    assertThat(open.refusal()).contains("set KELPLINE_SPARK_SECRET");

    int port = PortBlock.claim();
    String url = "spark://127.0.0.1:" + port;
    var master =
        processes.start(
            "master", environment, List.of(spark, "master", "--port", port, "--webui-port", 0));
    await("the master listens").until(() -> listens(master, port));
    for (String name : List.of("worker-1", "worker-2")) {
      workers.add(
          processes.start(
              name,
              environment,
              List.of(spark, "worker", url, "--cores", 1, "--memory", "1g", "--webui-port", 0)));
    }
    Files.writeString(
        config,
        """
        options:
          spark.master: %s
          spark.driver.host: 127.0.0.1
          spark.authenticate: true
          spark.authenticate.secret: ${KELPLINE_SPARK_SECRET}
          spark.network.crypto.enabled: true
          spark.network.crypto.cipher: AES/GCM/NoPadding
          spark.network.crypto.authEngineVersion: 2
          spark.network.crypto.saslFallback: false
          # Spark's start waits for both executors.
          spark.cores.max: 2
          spark.scheduler.minRegisteredResourcesRatio: 1
          spark.scheduler.maxRegisteredResourcesWaitingTime: 2min
          quietPeriod: 0
        """
            .formatted(url));
  }

  private void loadOnce(String kafka) throws Exception {
    Path large = addLargeFile();
    var driver = run("once", "--kafka", kafka, "--once");
    freezeReaderOf(large, driver).destroyForcibly();

    assertEndsWellAfterALostTask(driver);
  }

  private void follow(String kafka, int partitions, boolean realTime) throws Exception {
    String name = realTime ? "real-time" : "trigger";
    try (var admin = Admin.create(Map.<String, Object>of("bootstrap.servers", kafka))) {
      admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1))).all().get();
    }
    String http = Endpoint.freeAddress();
    var driver = run(name, "--kafka", kafka, "--topic", name, "--http", http);
    var endpoint = new Endpoint(driver, http);
    await("the first scan ends").until(() -> endpoint.metric("kelpline_scans_total") > 0);
    orders.add(files++, 2, "");
    endpoint.awaitRows(2);

    int before = orders.rows().size();
    ProcessHandle reader = freezeReaderOf(addLargeFile(), driver);
    long batches = batchesEnded(driver);
    // A small file passes the large one.
    orders.add(files++, 2, "");
    endpoint.awaitRows(4);
    if (realTime) {
      assertThat(batchesEnded(driver)).as("micro-batches").isEqualTo(batches);
    } else {
      await("a micro-batch ends").until(() -> batchesEnded(driver) > batches);
    }

    reader.destroyForcibly();
    endpoint.awaitRows(2 + orders.rows().size() - before);
    assertThat(endpoint.metric("kelpline_files_found_by_scan_total")).isZero();
    driver.process().destroy();
    assertEndsWellAfterALostTask(driver);
  }

  /** Of 40 MB. Small files do not leave the driver. */
  private Path addLargeFile() throws IOException {
    return orders.add(files++, 20_000, "kelp".repeat(500));
  }

  private Processes.Child run(String name, String... flags) throws IOException {
    List<Object> command =
        new ArrayList<>(List.of(installed.kelpline(), "run", orders.source(), orders.table()));
    command.addAll(List.of("-vv", "-c", config));
    command.addAll(List.of(flags));
    return processes.start(name, environment, command);
  }

  /** Stops an executor at a moment when it has the file open. */
  private ProcessHandle freezeReaderOf(Path file, Processes.Child driver) throws Exception {
    return await("an executor reads " + file)
        .until(() -> tryToFreezeReaderOf(file, driver), Optional::isPresent)
        .get();
  }

  private Optional<ProcessHandle> tryToFreezeReaderOf(Path file, Processes.Child driver)
      throws Exception {
    driver.assertAlive();
    for (var executor : workers.stream().flatMap(each -> each.process().children()).toList()) {
      if (hasOpen(executor, file)) {
        signal("STOP", executor);
        if (hasOpen(executor, file)) {
          return Optional.of(executor);
        }
        signal("CONT", executor);
      }
    }
    return Optional.empty();
  }

  private static boolean hasOpen(ProcessHandle process, Path file) {
    try (var descriptors = Files.newDirectoryStream(Path.of("/proc/" + process.pid(), "fd"))) {
      for (Path descriptor : descriptors) {
        if (Files.readSymbolicLink(descriptor).equals(file)) {
          return true;
        }
      }
    } catch (IOException e) {
      // It has just closed a file, or ended.
    }
    return false;
  }

  private static void signal(String name, ProcessHandle process) throws Exception {
    var kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
    assertThat(kill.waitFor()).as("the exit code of kill").isZero();
  }

  private static void assertEndsWellAfterALostTask(Processes.Child driver) throws Exception {
    assertThat(driver.exitCode()).isZero();
    // Spark says this only of a task that was running.
    assertThat(driver.log()).contains("ExecutorLostFailure");
  }

  private static long batchesEnded(Processes.Child driver) throws IOException {
    return BATCH_ENDED.matcher(driver.log()).results().count();
  }

  private static boolean listens(Processes.Child master, int port) {
    master.assertAlive();
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }
}
