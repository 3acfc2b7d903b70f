package io.kelpline.source;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.io.MoreFiles;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.FileStore;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.notifier.Notifier;
import io.kelpline.notifier.PathFilter;
import io.kelpline.notifier.Topic;
import io.kelpline.testkit.LandingZone;
import io.kelpline.testkit.NeedsSeaweedFs;
import io.kelpline.testkit.SecuredKafka;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jar that users get, on stock PySpark. */
class PySparkTest {
  private static final Path MODULE =
      Path.of(System.getProperty("kelpline.checkout"), "spark-source");
  private static final Path JAR = MODULE.resolve("target/kelpline-spark-source.jar");
  private static final String OWN_CLASSES = "io\\.kelpline\\.(?!shaded).*";

  private static Path pySpark() {
    String folder = System.getenv("KELPLINE_PYSPARK");
    if (folder == null) {
      System.out.println("SKIPPED (no PySpark): the tests of the Spark source's jar");
    }
    Assumptions.assumeTrue(folder != null || "true".equals(System.getenv("CI")));
    return Path.of(folder);
  }

  @Test
  void theJarHasOnlyClassesUnderItsOwnNameAndNeedsNoOthersButSparks() throws IOException {
    try (var jar = new JarFile(JAR.toFile())) {
      assertThat(jar.stream().map(JarEntry::getName).filter(name -> name.endsWith(".class")))
          .allMatch(name -> name.startsWith("io/kelpline/"))
          .noneMatch(name -> name.matches("io/kelpline/(cli|tables/delta)/.*"));
    }
    var out = new StringWriter();
    ToolProvider.findFirst("jdeps")
        .orElseThrow()
        .run(
            new PrintWriter(out),
            new PrintWriter(out),
            "--multi-release",
            "17",
            "-verbose:class",
            "-include",
            OWN_CLASSES,
            "-cp",
            jars(pySpark().resolve("pyspark/jars")),
            JAR.toString());
    assertThat(out.toString()).contains("io.kelpline.source.FileStream");
    // The log store is for those who add Delta.
    assertThat(
            out.toString()
                .lines()
                .filter(line -> line.startsWith(" ") && line.endsWith("not found")))
        .allMatch(line -> line.contains("org.jspecify.") || line.contains("AtomicLogStore"));
  }

  private static String jars(Path folder) throws IOException {
    return MoreFiles.listFiles(folder).stream()
        .map(Path::toString)
        .filter(name -> name.endsWith(".jar"))
        .collect(Collectors.joining(File.pathSeparator));
  }

  @Test
  @NeedsSeaweedFs
  void aProgramOnAClusterReadsAFilerAndASecuredTopicIntoTheFilerAndKafka(@TempDir Path folder)
      throws Exception {
    Path pySpark = pySpark();
    LandingZone zone = LandingZone.filer();
    zone.put("first.json", Job.lines(1, 2));
    try (var kafka = SecuredKafka.start(folder)) {
      Options login = Options.of(kafka.login("admin"));
      try (var topic = new Topic(kafka.broker().bootstrapServers(), Topic.DEFAULT_NAME, login);
          FileStore store = PipelineSpec.openStore(zone.source(), login);
          var notifier =
              new Notifier(
                  store,
                  topic,
                  new PathFilter(zone.source(), login, List.of()),
                  login,
                  new Metrics())) {
        notifier.start(failure -> {});
        assertThat(notifier.awaitSubscribed(Duration.ofMinutes(1))).isTrue();
        Map<String, String> settings = new HashMap<>(kafka.login("admin"));
        settings.put("kafka.bootstrap.servers", topic.bootstrapServers());
        run(
            pySpark,
            folder,
            zone.source().toString(),
            new ObjectMapper().writeValueAsString(settings));
      }
    }
  }

  private static void run(Path pySpark, Path folder, String source, String kafka) throws Exception {
    Path home = Files.createDirectory(folder.resolve("spark"));
    for (String part : List.of("bin", "jars", "python")) {
      Files.createSymbolicLink(home.resolve(part), pySpark.resolve("pyspark").resolve(part));
    }
    // Spark's Kafka connector, with a client of another name than the jar's.
    String jars =
        Stream.concat(
                Stream.of(JAR.toString()),
                Splitter.on(File.pathSeparator)
                    .splitToStream(System.getProperty("surefire.test.class.path"))
                    .filter(
                        jar ->
                            jar.matches(
                                ".*/(spark-[-a-z]+-kafka-0-10|kafka-clients|commons-pool2)[^/]*\\.jar")))
            .collect(Collectors.joining(","));
    Path log = folder.resolve("log");
    var program =
        new ProcessBuilder(
                "python3",
                MODULE.resolve("src/test/python/cluster_job.py").toString(),
                jars,
                source,
                kafka)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    program
        .environment()
        .putAll(
            Map.of(
                "PYTHONPATH",
                pySpark.toString(),
                "SPARK_HOME",
                home.toString(),
                "SPARK_SCALA_VERSION",
                "2.13"));
    Process process = program.start();
    try {
      boolean ended = process.waitFor(4, TimeUnit.MINUTES);
      assertThat(ended && process.exitValue() == 0).as("%s", Files.readString(log)).isTrue();
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }
}
