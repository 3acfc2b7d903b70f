package io.kelpline.tables.delta;

import io.kelpline.servers.SeaweedServer;
import io.kelpline.testkit.NeedsSeaweedFs;
import io.kelpline.testkit.SharedSeaweed;
import java.net.URI;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeAll;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

@NeedsSeaweedFs
class S3StorageTest extends StorageContract {
  private static String endpoint() {
    return "http://127.0.0.1:" + SharedSeaweed.get().s3Port();
  }

  @BeforeAll
  static void makeBucket() {
    try (S3Client s3 =
        S3Client.builder()
            .endpointOverride(URI.create(endpoint()))
            .region(Region.US_EAST_1)
            .forcePathStyle(true)
            .credentialsProvider(
                StaticCredentialsProvider.create(
                    AwsBasicCredentials.create(
                        SeaweedServer.S3_ACCESS_KEY, SeaweedServer.S3_SECRET_KEY)))
            .build()) {
      s3.createBucket(bucket -> bucket.bucket("tables"));
    }
  }

  /** The gateway makes each loser wait seconds for its lock. */
  @Override
  int races() {
    return 2;
  }

  @Override
  String newTable() {
    return "s3a://tables/" + UUID.randomUUID();
  }

  @Override
  Map<String, String> options() {
    return Map.of(
        "spark.hadoop.fs.s3a.endpoint",
        endpoint(),
        "spark.hadoop.fs.s3a.endpoint.region",
        "us-east-1",
        "spark.hadoop.fs.s3a.path.style.access",
        "true",
        "spark.hadoop.fs.s3a.aws.credentials.provider",
        "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "spark.hadoop.fs.s3a.access.key",
        SeaweedServer.S3_ACCESS_KEY,
        "spark.hadoop.fs.s3a.secret.key",
        SeaweedServer.S3_SECRET_KEY);
  }
}
