package io.kelpline.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

class ManifestFuzzTest extends SealedFileTarget<Manifest> {
  private static final RecordId POSITION = new RecordId(2, 8);

  @Override
  Manifest sample() {
    return new Manifest(
        POSITION,
        12,
        List.of(
            new Manifest.Sst("000008.sst", 1, 900, -5), new Manifest.Sst("000009.sst", 2, 7, 6)),
        new TreeMap<>(Map.of("CURRENT", new byte[] {1, 2}, "MANIFEST-000005", new byte[20])));
  }

  @Override
  void write(Manifest manifest, CheckpointStorage storage, Compression codec) throws IOException {
    manifest.write(storage, codec);
  }

  @Override
  Manifest read(CheckpointStorage storage) throws IOException {
    return Manifest.read(storage, POSITION);
  }

  /** A restore creates these files in one folder, and takes a failure there for an outage. */
  @Override
  void checkUsable(Manifest manifest) {
    List<String> names = new ArrayList<>(manifest.smallFiles().keySet());
    manifest.ssts().forEach(sst -> names.add(sst.localName()));
    assertThat(names).doesNotHaveDuplicates().allMatch(name -> name.matches("\\w[\\w.-]{0,254}"));
  }
}
