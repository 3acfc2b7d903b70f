package io.kelpline.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.testkit.fuzz.Caps;
import io.kelpline.testkit.fuzz.FuzzInput;
import io.kelpline.testkit.fuzz.FuzzTarget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Whatever a right checksum is around, it is read whole, or is damage that is put in words. */
abstract class SealedFileTarget<T> extends FuzzTarget {
  private static final Caps PLAIN = Caps.ofMegabytes(1);

  /** zstd can make 128 MB of the longest input. */
  private static final Caps PACKED = Caps.ofMegabytes(2 * 128 + 1);

  abstract T sample();

  abstract void write(T value, CheckpointStorage storage, Compression codec) throws IOException;

  abstract T read(CheckpointStorage storage) throws IOException;

  /** Checks what the value's users rely on. */
  void checkUsable(T value) {}

  @Override
  protected final List<byte[]> seeds() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    seeds.add(FuzzInput.seed(written(sample(), Compression.NONE).body(), 1));
    for (Compression codec : Compression.values()) {
      seeds.add(FuzzInput.seed(written(sample(), codec).inner(), 0));
    }
    return seeds;
  }

  @Override
  protected final Outcome check(FuzzInput input) throws Exception {
    boolean isPlain = input.flag();
    byte[] content = input.rest();
    SealedFile file = isPlain ? SealedFile.ofPlain(content) : SealedFile.around(content);
    Optional<T> value = (isPlain ? PLAIN : PACKED).run(() -> readUnlessDamaged(file));
    if (value.isEmpty()) {
      return Outcome.REFUSED;
    }
    checkUsable(value.get());
    SealedFile again = written(value.get(), Compression.NONE);
    assertThat(written(read(again), Compression.NONE).body()).isEqualTo(again.body());
    if (isPlain) {
      SealedFile longer = SealedFile.ofPlain(Arrays.copyOf(content, content.length + 1));
      assertThat(readUnlessDamaged(longer)).as("with one more byte").isEmpty();
    }
    return Outcome.ACCEPTED;
  }

  private SealedFile written(T value, Compression codec) throws IOException {
    var file = new SealedFile();
    write(value, file, codec);
    return file;
  }

  private Optional<T> readUnlessDamaged(SealedFile file) throws IOException {
    try {
      return Optional.of(read(file));
    } catch (DamagedCheckpointException damage) {
      // The decoders put a fault in words. Any other exception has the JVM's.
      if (damage.getCause() != null) {
        assertThat(damage.getCause()).isInstanceOf(IllegalArgumentException.class);
      }
      return Optional.empty();
    }
  }
}
