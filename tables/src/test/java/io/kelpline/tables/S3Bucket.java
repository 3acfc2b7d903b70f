package io.kelpline.tables;

import io.kelpline.core.options.Options;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.tables.storage.HadoopSettings;
import io.kelpline.testkit.SharedSeaweed;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.Path;

/** A bucket behind the shared server's S3 gateway. */
public final class S3Bucket {

  private S3Bucket() {}

  public static String newFolder() throws IOException {
    // To the gateway, a folder in /buckets is a bucket.
    var bucket =
        new Path("seaweedfs://%s/buckets/sinks".formatted(SharedSeaweed.get().filerAddress()));
    bucket.getFileSystem(HadoopSettings.of(Options.defaults())).mkdirs(bucket);
    return "s3a://sinks/" + UUID.randomUUID();
  }

  public static Map<String, String> hadoopSettings() {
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
