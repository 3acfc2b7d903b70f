package io.kelpline.formats.codec;

import static org.assertj.core.api.Assertions.assertThat;

import io.airlift.compress.lz4.Lz4HadoopStreams;
import io.airlift.compress.lzo.LzoHadoopStreams;
import io.airlift.compress.lzo.LzopHadoopStreams;
import io.airlift.compress.snappy.SnappyHadoopStreams;
import io.kelpline.formats.Archives;
import io.kelpline.formats.Format;
import io.kelpline.formats.MemoryFile;
import io.kelpline.formats.Table;
import io.kelpline.testkit.fuzz.Caps;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.xerial.snappy.SnappyFramedOutputStream;
import org.xerial.snappy.SnappyOutputStream;

/** The lengths in a codec's framing are believed only as far as the bytes bear them out. */
class DeclaredLengthTest {
  private final Table table = new Table(Format.TEXT);

  @Test
  void eachTinyChunkOfAHugeHadoopBlockTakesLittleMemory() throws Exception {
    String block = "04000000";
    String chunkOfOneLetter = "00000002" + "1061";

    assertThat(cheapFailure("a.lz4", block + chunkOfOneLetter.repeat(20))).contains("cut short");
  }

  @Test
  void aSnappyFrameThatDeclaresGigabytesFailsItsFile() throws Exception {
    String start = "ff060000734e61507059";

    assertThat(cheapFailure("a.sz", start + "00090000" + "00000000" + "ffffffff07"))
        .contains("a block has an impossible length");
    assertThat(cheapFailure("a.sz", start + "00ffffff" + "00000000")).contains("ends too early");
  }

  @Test
  void anLz4FrameThatHasLostABlockFailsItsFile() {
    assertThat(table.load(Lz4Samples.frame(32, Lz4Samples.LITERALS, Lz4Samples.LITERALS)))
        .containsExactly("value=" + "abcdefghijklmnop".repeat(2));
    assertThat(table.failure(Lz4Samples.frame(32, Lz4Samples.LITERALS)))
        .contains("a frame is not as long as it says");
  }

  @Test
  void whatPacksBestAndWhatDoesNotPackBothUnpack() throws IOException {
    byte[] noise = new byte[100_000];
    new Random(1).nextBytes(noise);
    byte[] content = Arrays.copyOf(noise, 1 << 20);
    Map<Codec, Archives.Packer> packers =
        Map.of(
            Codec.HADOOP_LZ4, new Lz4HadoopStreams()::createOutputStream,
            Codec.HADOOP_LZO, new LzoHadoopStreams()::createOutputStream,
            Codec.HADOOP_SNAPPY, new SnappyHadoopStreams()::createOutputStream,
            Codec.LZOP, new LzopHadoopStreams()::createOutputStream,
            Codec.SNAPPY, SnappyFramedOutputStream::new,
            Codec.SNAPPY_JAVA, SnappyOutputStream::new);

    for (var codec : packers.entrySet()) {
      var packed = new ByteArrayInputStream(Archives.pack(content, codec.getValue()));
      assertThat(Arrays.mismatch(codec.getKey().open(packed).readAllBytes(), content))
          .as("where %s differs", codec.getKey())
          .isNegative();
    }
  }

  private String cheapFailure(String name, String hex) throws Exception {
    var file = new MemoryFile(name, HexFormat.of().parseHex(hex));
    return Caps.ofMegabytes(4).run(() -> table.failure(file));
  }
}
