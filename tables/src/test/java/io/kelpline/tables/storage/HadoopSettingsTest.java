package io.kelpline.tables.storage;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.core.options.Options;
import io.kelpline.hadoop.SeaweedFileSystem;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;

class HadoopSettingsTest {
  private static final String KEY = "fs.seaweedfs.impl";

  @Test
  void ourFileSystemYieldsToOneInTheSitesFileOrInAnOption() {
    var site = new Configuration(false);
    site.set(KEY, "site.Other");
    Options option = Options.defaults().with("spark.hadoop." + KEY, "option.Other");

    assertThat(HadoopSettings.overrides(Options.defaults()))
        .containsEntry(KEY, SeaweedFileSystem.class.getName());
    assertThat(HadoopSettings.overrides(Options.defaults(), site)).containsEntry(KEY, "site.Other");
    assertThat(HadoopSettings.overrides(option, site)).containsEntry(KEY, "option.Other");
  }
}
