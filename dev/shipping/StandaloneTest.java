import static java.nio.charset.StandardCharsets.UTF_8;

import io.kelpline.servers.EmbeddedKafka;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;

/**
 * The job on a master and two workers of one core each: once, on a real-time query, and on a
 * trigger. Each time, an executor is killed while it reads a large file.
 */
final class StandaloneTest {
  // Spark logs this after each micro-batch. A real-time query's batch lasts five minutes.
  private static final Pattern BATCH_ENDED = Pattern.compile("Streaming query made progress");

  private final Map<String, String> environment =
      Map.of("KELPLINE_SPARK_SECRET", UUID.randomUUID().toString(), "LC_ALL", "C");
  private final List<Processes.Child> workers = new ArrayList<>();
  private final Path bin;
  private final Processes processes;
  private final Path config;
  private final Orders orders;
  private int files = 200;

  private StandaloneTest(Path folder, Path bin, Processes processes) throws IOException {
    this.bin = bin;
    this.processes = processes;
    config = folder.resolve("standalone.yaml");
    orders = Orders.write(folder, files, 200);
  }

  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]);
    Processes.test(
        folder,
        processes -> {
          var test = new StandaloneTest(folder, Path.of(args[1], "bin"), processes);
          test.startCluster();
          try (var kafka = EmbeddedKafka.start(folder.resolve("kafka"))) {
            test.loadOnce(kafka.bootstrapServers());
            // Two cores can spare one for the query, but not two.
            test.follow(kafka.bootstrapServers(), 1, /* realTime= */ true);
            test.follow(kafka.bootstrapServers(), 2, /* realTime= */ false);
          }
          test.countRows();
        });
  }

  private void startCluster() throws Exception {
    Path spark = bin.resolve("kelpline-spark");
    var open =
        processes.start("no-secret", Map.of("KELPLINE_SPARK_SECRET", ""), List.of(spark, "master"));
    Expect.contains(open.refusal(), "set KELPLINE_SPARK_SECRET");

    int port = Processes.freePort();
    String url = "spark://127.0.0.1:" + port;
    var master =
        processes.start(
            "master", environment, List.of(spark, "master", "--port", port, "--webui-port", 0));
    Expect.eventually("the master listens", () -> listens(master, port));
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

    System.out.print(driver.output());
    expectLostTask(driver);
    Expect.passed("--once ends well, though an executor was killed in a large file");
  }

  private void follow(String kafka, int partitions, boolean realTime) throws Exception {
    String name = realTime ? "real-time" : "trigger";
    try (var admin = Admin.create(Map.<String, Object>of("bootstrap.servers", kafka))) {
      admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1))).all().get();
    }
    String http = "127.0.0.1:" + Processes.freePort();
    var driver = run(name, "--kafka", kafka, "--topic", name, "--http", http);
    Expect.eventually("the first scan ends", () -> metric(driver, http, "scans_total") > 0);
    orders.add(files++, 2, "");
    Expect.eventually("the query runs", () -> metric(driver, http, "rows_total") == 2);

    int before = orders.rows().size();
    ProcessHandle reader = freezeReaderOf(addLargeFile(), driver);
    long batches = batchesEnded(driver);
    orders.add(files++, 2, "");
    Expect.eventually("a small file passes it", () -> metric(driver, http, "rows_total") == 4);
    if (realTime) {
      Expect.equal("micro-batches", batches, batchesEnded(driver));
    } else {
      Expect.eventually("a micro-batch ends", () -> batchesEnded(driver) > batches);
    }

    reader.destroyForcibly();
    int rows = 2 + orders.rows().size() - before;
    Expect.eventually("the large file lands", () -> metric(driver, http, "rows_total") == rows);
    Expect.equal("files found by a scan", 0.0, metric(driver, http, "files_found_by_scan_total"));
    driver.process().destroy();
    driver.output();
    expectLostTask(driver);
    Expect.passed(name + ": a notice lands while an executor holds a large file, which outlives it");
  }

  private void countRows() throws Exception {
    workers.forEach(worker -> worker.process().destroy());
    orders.expectLoaded(processes, bin.resolve("kelpline"));
    Expect.passed("%,d rows land exactly once".formatted(orders.rows().size()));
  }

  /** Of 40 MB. Small files do not leave the driver. */
  private Path addLargeFile() throws IOException {
    return orders.add(files++, 20_000, "kelp".repeat(500));
  }

  private Processes.Child run(String name, String... flags) throws IOException {
    List<Object> command =
        new ArrayList<>(List.of(bin.resolve("kelpline"), "run", orders.source(), orders.table()));
    command.addAll(List.of("-vv", "-c", config));
    command.addAll(List.of(flags));
    return processes.start(name, environment, command);
  }

  /** Stops an executor at a moment when it has the file open. */
  private ProcessHandle freezeReaderOf(Path file, Processes.Child driver) throws Exception {
    List<ProcessHandle> frozen = new ArrayList<>();
    Expect.eventually(
        "an executor reads " + file,
        () -> {
          driver.expectAlive();
          for (var executor : workers.stream().flatMap(each -> each.process().children()).toList()) {
            if (hasOpen(executor, file)) {
              signal("STOP", executor);
              if (hasOpen(executor, file)) {
                return frozen.add(executor);
              }
              signal("CONT", executor);
            }
          }
          return false;
        });
    return frozen.get(0);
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
    Expect.equal("exit code of kill", 0, kill.waitFor());
  }

  /** Spark says this only of a task that was running. */
  private static void expectLostTask(Processes.Child driver) throws IOException {
    Expect.that("a task was lost", driver.log().contains("ExecutorLostFailure"));
  }

  private static long batchesEnded(Processes.Child driver) throws IOException {
    return BATCH_ENDED.matcher(driver.log()).results().count();
  }

  /** -1 until the driver has it. */
  private static double metric(Processes.Child driver, String http, String name) {
    driver.expectAlive();
    try (var text = URI.create("http://" + http + "/metrics").toURL().openStream()) {
      return new String(text.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> line.startsWith("kelpline_" + name + " "))
          .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
          .findFirst()
          .orElse(-1);
    } catch (IOException e) {
      return -1;
    }
  }

  private static boolean listens(Processes.Child master, int port) {
    master.expectAlive();
    try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
