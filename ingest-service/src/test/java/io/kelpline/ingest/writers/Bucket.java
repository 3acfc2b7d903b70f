package io.kelpline.ingest.writers;

import static io.kelpline.servers.SeaweedServer.S3_ACCESS_KEY;
import static io.kelpline.servers.SeaweedServer.S3_SECRET_KEY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Splitter;
import io.kelpline.ingest.Shared;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.testkit.LandingZone;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.sql.SparkSession;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** A new bucket, and the programs that write to it. Each knows only this server and its keys. */
final class Bucket {
  private static final String REGION = "us-east-1";

  private final String name = "writers-" + UUID.randomUUID();
  private final SeaweedServer server;
  private final String endpoint;

  Bucket(SeaweedServer server) {
    this.server = server;
    endpoint = "http://" + SeaweedServer.HOST + ":" + server.s3Port();
    try (S3Client s3 = client()) {
      s3.createBucket(bucket -> bucket.bucket(name));
    }
  }

  String name() {
    return name;
  }

  S3Client client() {
    return S3Client.builder()
        .endpointOverride(URI.create(endpoint))
        .region(Region.of(REGION))
        .forcePathStyle(true)
        .credentialsProvider(
            StaticCredentialsProvider.create(
                AwsBasicCredentials.create(S3_ACCESS_KEY, S3_SECRET_KEY)))
        .build();
  }

  LandingZone zone() {
    return LandingZone.filer(server, "/buckets/" + name + "/in");
  }

  /** A name in the zone, as a client writes it: {@code s3}, {@code s3a} or {@code seaweedfs}. */
  String url(String scheme, String key) {
    return scheme.equals("seaweedfs")
        ? "seaweedfs://" + server.filerAddress() + zone().path(key)
        : "%s://%s/in/%s".formatted(scheme, name, key);
  }

  /** A name in the zone, for rclone. */
  String remote(String key) {
    return ":s3:%s/in/%s".formatted(name, key);
  }

  void aws(String... words) throws IOException, InterruptedException {
    run(
        List.of("aws", "--endpoint-url", endpoint, "--region", REGION, "s3"),
        Map.of(
            "AWS_ACCESS_KEY_ID",
            S3_ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY",
            S3_SECRET_KEY,
            "AWS_CONFIG_FILE",
            "/dev/null",
            "AWS_SHARED_CREDENTIALS_FILE",
            "/dev/null"),
        words);
  }

  void rclone(String... words) throws IOException, InterruptedException {
    run(
        List.of("rclone", "--config", "/dev/null"),
        Map.of(
            "RCLONE_S3_PROVIDER", "SeaweedFS",
            "RCLONE_S3_ENDPOINT", endpoint,
            "RCLONE_S3_REGION", REGION,
            "RCLONE_S3_ACCESS_KEY_ID", S3_ACCESS_KEY,
            "RCLONE_S3_SECRET_ACCESS_KEY", S3_SECRET_KEY),
        words);
  }

  SparkSession spark() {
    SparkSession session = Shared.spark().newSession();
    Map.of(
            "endpoint", endpoint,
            "endpoint.region", REGION,
            "path.style.access", "true",
            "aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
            "access.key", S3_ACCESS_KEY,
            "secret.key", S3_SECRET_KEY)
        .forEach((key, value) -> session.conf().set("fs.s3a." + key, value));
    return session;
  }

  private static void run(List<String> program, Map<String, String> settings, String... words)
      throws IOException, InterruptedException {
    assumeTrue(isInstalled(program.get(0)), "needs " + program.get(0));
    var command = new ProcessBuilder(program.toArray(String[]::new)).redirectErrorStream(true);
    command.command().addAll(List.of(words));
    Map<String, String> environment = command.environment();
    environment.keySet().removeIf(key -> key.startsWith("AWS_") || key.startsWith("RCLONE_"));
    environment.putAll(settings);
    environment.put("AWS_EC2_METADATA_DISABLED", "true");
    environment.put("no_proxy", SeaweedServer.HOST);
    Process process = command.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }

  private static boolean isInstalled(String program) {
    return Splitter.on(':')
        .splitToStream(System.getenv("PATH"))
        .anyMatch(folder -> Files.isExecutable(Path.of(folder, program)));
  }
}
