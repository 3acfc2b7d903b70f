package io.kelpline.engine.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.core.options.Options;
import io.kelpline.core.store.StoredFile;
import io.kelpline.core.store.StoredFile.Completeness;
import io.kelpline.formats.Format;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FormatChoiceTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "manifest.json",
        "MANIFEST.JSON.gz",
        "orders.manifest.json",
        "orders_manifest.csv",
        "manifest-2026-03-01.json",
        "ReadMe.csv",
        "_metadata.json",
        "00001-a1b2.metadata.json",
        "orders-schema.json",
        "orders.csv.meta.json",
        "checksums.tsv",
        "SHA256SUMS.csv",
        "index.json",
        "datapackage.json"
      })
  void aFileThatDescribesDataChoosesNoFormatButLoadsUnderOne(String name) {
    String path = "/in/" + name;
    Format kind = Format.byExtension(name).orElseThrow();
    Options named = Options.defaults().with("format", kind.name());

    assertThat(among(name).format()).isNull();
    assertThat(among(name).refusal(path).orElseThrow())
        .containsIgnoringCase("-o format=" + kind)
        .contains("kelpline retry");
    assertThat(FormatChoice.of(named, Optional.empty()).refusal(path)).isEmpty();
    assertThat(new FormatChoice(kind, false).refusal(path)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "price_index.csv",
        "done.csv",
        "product_metadata.csv",
        "metals.json",
        "manifesto.json",
        "reindex.json",
        "manifest/orders.json"
      })
  void aNameThatOnlyResemblesOneChooses(String name) {
    assertThat(among(name).format()).isEqualTo(Format.byExtension(name).orElseThrow());
  }

  @Test
  void manyManifestsDoNotOutnumberOneDataFile() {
    assertThat(among("a.manifest.json", "b.manifest.json", "a.csv").format()).isEqualTo(Format.CSV);
  }

  private static FormatChoice among(String... names) {
    return FormatChoice.among(
        new FileFormats(Stream.of(names).map(FormatChoiceTest::file).toList()));
  }

  private static StoredFile file(String name) {
    return new StoredFile(
        "/in/" + name, 1, "v", "o", null, null, Instant.EPOCH, Instant.EPOCH, Completeness.PROVEN);
  }
}
