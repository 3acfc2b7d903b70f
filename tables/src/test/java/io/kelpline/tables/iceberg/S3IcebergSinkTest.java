package io.kelpline.tables.iceberg;

import io.kelpline.tables.S3Bucket;
import io.kelpline.testkit.NeedsSeaweedFs;
import java.io.IOException;
import java.util.Map;

@NeedsSeaweedFs
class S3IcebergSinkTest extends IcebergSinkContract {

  @Override
  protected String newLocation() throws IOException {
    return S3Bucket.newFolder();
  }

  @Override
  protected Map<String, String> hadoopSettings() {
    return S3Bucket.hadoopSettings();
  }
}
