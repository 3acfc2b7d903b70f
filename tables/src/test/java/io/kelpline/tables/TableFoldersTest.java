package io.kelpline.tables;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.core.local.LocalStore;
import io.kelpline.core.options.Options;
import io.kelpline.tables.TableOptions.TableFormat;
import io.kelpline.tables.storage.HadoopSettings;
import io.kelpline.testkit.LandingZone;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableFoldersTest {
  @ParameterizedTest
  @CsvSource({
    "_delta_log/00000000000000000000.json, DELTA",
    "metadata/version-hint.text, ICEBERG",
    "metadata/v12.metadata.json, ICEBERG",
    "metadata/00003-0b9f1c52-6a0e-4a55-9d57-3f4c1f0e7a11.gz.metadata.json, ICEBERG",
    "metadata/0b9f1c52-6a0e-4a55-9d57-3f4c1f0e7a11-m0.avro, ICEBERG",
    "metadata/snap-8812-1-0b9f1c52-6a0e-4a55-9d57-3f4c1f0e7a11.avro, ICEBERG",
    "metadata/orders.metadata.json,",
    "metadata/snap-1-of-2.avro,",
    "metadata,",
    "orders/metadata/v1.metadata.json,"
  })
  void aSourceAndATableAreKnownByTheSameFiles(String file, TableFormat format, @TempDir Path folder)
      throws IOException {
    LandingZone zone = LandingZone.folder(folder);
    zone.put(file, "{}");

    try (var store = new LocalStore(zone.source())) {
      assertThat(TableFolders.formatIn(store)).isEqualTo(Optional.ofNullable(format));
    }
    var table = HadoopSettings.path(zone.source());
    assertThat(
            TableFolders.formatIn(
                table, table.getFileSystem(HadoopSettings.of(Options.defaults()))))
        .isEqualTo(Optional.ofNullable(format));
  }
}
