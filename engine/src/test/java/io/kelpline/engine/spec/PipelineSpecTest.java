package io.kelpline.engine.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PipelineSpecTest {
  @ParameterizedTest
  @ValueSource(strings = {"/archive/x", "seaweedfs://b:8888/archive/x"})
  void anArchiveIsAFolderAtOneOfTheSourcesAddresses(String archiveDir) {
    assertThat(archivingTo(archiveDir).archive()).isEqualTo("/archive/x");
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3a://other/x", "seaweedfs://elsewhere:8888/x", "file:///x", "/in/x"})
  void anArchiveThatMayBeInAnotherStoreOrIsInTheSourceIsRefused(String archiveDir) {
    assertThatThrownBy(() -> archivingTo(archiveDir))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("same store as SOURCE");
  }

  private static PipelineSpec archivingTo(String archiveDir) {
    Location table = Location.parse("TABLE", "s3a://tables/t");
    return new PipelineSpec(
        Location.parseSource("seaweedfs://a,b/in"),
        table,
        PipelineSpec.defaultCheckpoint(table),
        Options.of(Map.of("cleanSource", "move", "archiveDir", archiveDir)));
  }
}
