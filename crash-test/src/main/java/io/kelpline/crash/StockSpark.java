package io.kelpline.crash;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import io.kelpline.servers.SeaweedServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Starts {@link QueryJob} on PySpark's jars, with a standalone cluster in its driver's process. */
record StockSpark(WorkFolder folder, String source, String kafka) {
  private static final String EXECUTOR = "CoarseGrainedExecutorBackend";

  Jvm launch(boolean ends) throws IOException {
    Path log = folder.nextLog("driver");
    // Its own, since a worker keeps a copy of the jars for each executor there.
    Path home = Files.createDirectories(folder.temporary("driver").resolve(log.getFileName()));
    Path stock =
        Path.of(
            requireNonNull(System.getenv("KELPLINE_PYSPARK"), "KELPLINE_PYSPARK"), "pyspark/jars");
    Files.createSymbolicLink(home.resolve("jars"), stock);
    String added = String.join(File.pathSeparator, addedJars());
    List<String> words = new ArrayList<>();
    Map.ofEntries(
            Map.entry("spark.master", "local-cluster[1,3,1024]"),
            Map.entry("spark.app.name", "crash"),
            Map.entry("spark.ui.enabled", "false"),
            Map.entry("spark.driver.host", SeaweedServer.HOST),
            Map.entry("spark.executor.extraClassPath", added),
            Map.entry(
                "spark.executor.extraJavaOptions",
                "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir=" + home),
            Map.entry("spark.deploy.maxExecutorRetries", "-1"),
            Map.entry("spark.sql.warehouse.dir", home.resolve("warehouse").toString()),
            Map.entry("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension"),
            Map.entry(
                "spark.sql.catalog.spark_catalog",
                "org.apache.spark.sql.delta.catalog.DeltaCatalog"),
            Map.entry("spark.databricks.delta.snapshotPartitions", "1"))
        .forEach((name, value) -> words.add("-D" + name + "=" + value));
    words.addAll(
        List.of(
            QueryJob.class.getName(),
            source,
            kafka,
            folder.resolve("queries").toString(),
            String.valueOf(Kind.MOST_RECORD_BYTES),
            String.valueOf(ends)));
    String own = QueryJob.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    return new Jvm(
        log,
        home,
        String.join(File.pathSeparator, stock + "/*", added, own),
        Map.of(
            "SPARK_HOME",
            home.toString(),
            "SPARK_SCALA_VERSION",
            "2.13",
            "SPARK_LOCAL_IP",
            SeaweedServer.HOST),
        words);
  }

  private static List<String> addedJars() {
    Path checkout = Path.of(System.getProperty("kelpline.checkout"));
    return Stream.concat(
            Stream.of(checkout.resolve("spark-source/target/kelpline-spark-source.jar").toString()),
            Splitter.on(File.pathSeparator)
                .splitToStream(System.getProperty("java.class.path"))
                .filter(jar -> jar.matches(".*delta-[^/]*\\.jar")))
        .toList();
  }

  static Optional<ProcessHandle> executorOf(Jvm driver) {
    return driver
        .children()
        .filter(child -> child.info().commandLine().orElse("").contains(EXECUTOR))
        .findFirst();
  }
}
