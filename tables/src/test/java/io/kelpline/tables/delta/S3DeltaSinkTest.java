package io.kelpline.tables.delta;

import io.kelpline.core.options.Options;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.tables.storage.HadoopSettings;
import io.kelpline.testkit.NeedsSeaweedFs;
import io.kelpline.testkit.SharedSeaweed;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.BeforeAll;

@NeedsSeaweedFs
class S3DeltaSinkTest extends DeltaSinkContract {
  /** To the gateway, a folder in /buckets is a bucket. */
  @BeforeAll
  static void makeBucket() throws IOException {
    var bucket =
        new Path("seaweedfs://%s/buckets/sinks".formatted(SharedSeaweed.get().filerAddress()));
    bucket.getFileSystem(HadoopSettings.of(Options.defaults())).mkdirs(bucket);
  }

  @Override
  protected String newLocation() {
    return "s3a://sinks/" + UUID.randomUUID();
  }

  @Override
  protected Map<String, String> hadoopSettings() {
    return Map.of(
        "fs.s3a.endpoint",
        "http://127.0.0.1:" + SharedSeaweed.get().s3Port(),
        "fs.s3a.endpoint.region",
        "us-east-1",
        "fs.s3a.path.style.access",
        "true",
        "fs.s3a.aws.credentials.provider",
        "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "fs.s3a.access.key",
        SeaweedServer.S3_ACCESS_KEY,
        "fs.s3a.secret.key",
        SeaweedServer.S3_SECRET_KEY);
  }
}
