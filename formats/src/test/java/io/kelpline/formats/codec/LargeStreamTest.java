package io.kelpline.formats.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.BaseEncoding;
import com.google.common.primitives.Bytes;
import io.kelpline.formats.Archives;
import io.kelpline.formats.Drift;
import io.kelpline.formats.Format;
import io.kelpline.formats.MemoryFile;
import io.kelpline.formats.Part;
import io.kelpline.formats.Table;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorOutputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorOutputStream.BlockSize;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorOutputStream.Parameters;
import org.apache.commons.io.input.BrokenInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams of many blocks. */
class LargeStreamTest {
  private static final int LINES = 6_000;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void lz4BlocksMayReferToThoseBefore(boolean areLinked) throws IOException {
    byte[] noise = noise(new Random(1), 130_000);
    // The first two blocks cannot be packed, and the third repeats some of them.
    byte[] content =
        Bytes.concat(
            noise,
            Arrays.copyOfRange(noise, 80_000, 130_000),
            noise(new Random(2), 30_000),
            Arrays.copyOfRange(noise, 120_000, 130_000));
    var parameters = new Parameters(BlockSize.K64, true, true, areLinked);
    byte[] packed =
        Archives.pack(content, out -> new FramedLZ4CompressorOutputStream(out, parameters));
    byte[] skippable = BaseEncoding.base16().decode("5A2A4D18020000000000");

    assertThat(packed.length < content.length - 40_000).isEqualTo(areLinked);
    assertThat(Codec.LZ4.open(new ByteArrayInputStream(Bytes.concat(packed, skippable, packed))))
        .hasBinaryContent(Bytes.concat(content, content));
    packed[packed.length / 2] ^= 1;
    assertThatThrownBy(() -> Codec.LZ4.open(new ByteArrayInputStream(packed)).readAllBytes())
        .hasMessageContaining("checksum");
  }

  @Test
  void aFileThatIsUnpackedOnAnotherThreadLoadsAndFailsAsASmallOneDoes() throws IOException {
    var random = new Random(3);
    var text = new StringBuilder();
    for (int line = 0; line < LINES; line++) {
      text.append(BaseEncoding.base64().encode(noise(random, 900))).append('\n');
    }
    byte[] packed = Archives.gzip(text.toString().getBytes(StandardCharsets.UTF_8));
    var table = new Table(Format.TEXT);
    var outage = new EOFException("the connection closed");
    var cut =
        new MemoryFile("a.gz", packed) {
          @Override
          public InputStream open(long from, long to) {
            return new SequenceInputStream(
                super.open(from, to - to / 8),
                new BrokenInputStream(outage) {
                  @Override
                  public void close() {}
                });
          }
        };

    assertThat(table.load(packed))
        .isEqualTo(text.toString().lines().map("value="::concat).toList());
    assertThat(table.failure(Arrays.copyOf(packed, packed.length - 9))).contains("cut short");
    assertThatThrownBy(
            () -> table.reader().read(cut, new Part(0, cut.size()), Drift.FULL, row -> {}))
        .isSameAs(outage);
  }

  private static byte[] noise(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
