package io.kelpline.formats.codec;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdOutputStream;
import com.google.common.primitives.Bytes;
import io.kelpline.formats.Archives;
import io.kelpline.formats.Format;
import io.kelpline.formats.MemoryFile;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.Table;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZOutputStream;
import org.xerial.snappy.SnappyFramedOutputStream;
import org.xerial.snappy.SnappyOutputStream;

class CodecTest {
  private static final byte[] CONTENT = "{\"id\":1}\n".repeat(30).getBytes(StandardCharsets.UTF_8);

  // CONTENT, as written by `lzop`, `lzop -9 --crc32` and `lz4 -BD -BX`.
  private static final String LZOP =
      "iUxaTwANChoKEEAgoAlAAQUDAAANAACBpGs2cAcAAAAAADP8A60AAAEOAAAAI70bSsUGeyJpZCI6MX0KINMgAA4iaWQiOjF9CnsiaWQiOjF9ChEAAAAAAAA=";
  private static final String LZOP_BEST =
      "iUxaTwANChoKEEAgoBABAwkDABEIAACBpGs2cAcAAAAABmwuanNvbs6ESOEAAAEOAAAAEZc1plYaeyJpZCI6MX0KIOQgABEAAAAAAAA=";
  private static final String LZ4 = "BCJNGHRAvRMAAACfeyJpZCI6MX0KCQDtUCI6MX0Kt3Ef1wAAAAD/uvkp";

  record Archive(String extension, boolean hasChecksum, ByteBuffer content) {
    Archive(String extension, boolean hasChecksum, byte[] bytes) {
      this(extension, hasChecksum, ByteBuffer.wrap(bytes));
    }

    byte[] bytes() {
      byte[] copy = new byte[content.capacity()];
      content.get(0, copy);
      return copy;
    }

    MemoryFile file(byte[] bytes) {
      return new MemoryFile("a.json." + extension, bytes);
    }
  }

  private final Table table = new Table(Format.JSON);

  static Stream<Archive> archives() throws IOException {
    return Stream.of(
        new Archive("GZ", true, Archives.gzip(CONTENT)),
        new Archive(
            "bz2", true, Archives.pack(CONTENT, out -> new BZip2CompressorOutputStream(out, 1))),
        new Archive(
            "zst",
            true,
            Archives.pack(CONTENT, out -> new ZstdOutputStream(out).setChecksum(true))),
        new Archive(
            "xz",
            true,
            Archives.pack(CONTENT, out -> new XZOutputStream(out, new LZMA2Options(0)))),
        new Archive("lz4", true, Base64.getDecoder().decode(LZ4)),
        new Archive("lzo", true, Base64.getDecoder().decode(LZOP)),
        new Archive("lzo", true, Base64.getDecoder().decode(LZOP_BEST)),
        new Archive("sz", true, Archives.pack(CONTENT, SnappyFramedOutputStream::new)),
        new Archive("snappy", false, Archives.pack(CONTENT, SnappyOutputStream::new)),
        new Archive("snappy", false, hadoop(new org.apache.hadoop.io.compress.SnappyCodec())),
        new Archive("lz4", false, hadoop(new org.apache.hadoop.io.compress.Lz4Codec())),
        new Archive("lzo_deflate", false, hadoop(new io.airlift.compress.lzo.LzoCodec())),
        new Archive("deflate", true, Archives.pack(CONTENT, DeflaterOutputStream::new)));
  }

  private static <C extends CompressionCodec & Configurable> byte[] hadoop(C codec)
      throws IOException {
    codec.setConf(new Configuration(false));
    return Archives.pack(CONTENT, codec::createOutputStream);
  }

  @ParameterizedTest
  @MethodSource("archives")
  void everyMemberIsRead(Archive archive) {
    assertThat(table.load(archive.file(archive.bytes()))).hasSize(30).containsOnly("id=1");
    if (!archive.extension().equals("deflate")) {
      MemoryFile twice = archive.file(Bytes.concat(archive.bytes(), archive.bytes()));
      assertThat(table.read(twice).result()).isEqualTo(new ReadResult.Rows(60, 0, false));
      assertThat(twice.unfinished).isZero();
    }
  }

  @ParameterizedTest
  @MethodSource("archives")
  void anArchiveCutAnywhereNeverGivesSomeOfItsRows(Archive archive) {
    byte[] bytes = archive.bytes();
    for (int length = 1; length < bytes.length; length++) {
      Table.Outcome outcome = table.read(archive.file(Arrays.copyOf(bytes, length)));
      // Snappy's streams have no end mark, so a header alone is a valid, empty one.
      boolean headerOnly =
          Set.of("sz:10", "snappy:16").contains(archive.extension() + ":" + length);
      if (!(outcome.result() instanceof ReadResult.Broken)) {
        assertThat(headerOnly).as("cut at %d", length).isTrue();
        assertThat(outcome.rows()).isEmpty();
      }
    }
  }

  @ParameterizedTest
  @MethodSource("archives")
  void aCutSecondMemberOrOtherBytesAfterTheArchiveFailIt(Archive archive) {
    byte[] bytes = archive.bytes();
    for (byte[] tail :
        List.of(Arrays.copyOf(bytes, 1), Arrays.copyOf(bytes, bytes.length - 1), CONTENT)) {
      assertThat(table.failure(archive.file(Bytes.concat(bytes, tail))))
          .contains("cut short or corrupt");
    }
  }

  @ParameterizedTest
  @MethodSource("archives")
  void aChangedByteNeverChangesTheRowsOfAnArchiveWithChecksums(Archive archive) {
    for (int i = 0; i < archive.bytes().length; i++) {
      byte[] bytes = archive.bytes();
      bytes[i] ^= 0x11;
      Table.Outcome outcome = table.read(archive.file(bytes));
      if (archive.hasChecksum() && !(outcome.result() instanceof ReadResult.Broken)) {
        assertThat(outcome.rows()).as("byte %d", i).hasSize(30).containsOnly("id=1");
      }
    }
  }

  @ParameterizedTest
  @MethodSource("archives")
  void anyCodecLoadsWithinAnother(Archive archive) throws IOException {
    String name = "a.json." + archive.extension() + ".gz";
    byte[] bytes = archive.bytes();
    assertThat(table.load(new MemoryFile(name, Archives.gzip(bytes))))
        .hasSize(30)
        .containsOnly("id=1");
    assertThat(
            table.failure(
                new MemoryFile(name, Archives.gzip(Arrays.copyOf(bytes, bytes.length - 1)))))
        .contains("cut short or corrupt");
  }

  @Test
  void fourLayersLoadAndFiveDoNot() throws IOException {
    byte[] four = Archives.gzip(Zstd.compress(Archives.gzip(Archives.gzip(CONTENT))));
    assertThat(table.load(new MemoryFile("a.json.gz.gz", four))).hasSize(30);
    assertThat(table.failure(Archives.gzip(four))).contains("more than 4 times");
  }

  @Test
  void expansionCountsAgainstTheOutermostLayer() throws IOException {
    // Each layer by itself keeps to the limit.
    byte[] frame = Archives.gzip(" ".repeat(1 << 16).getBytes(StandardCharsets.UTF_8));
    byte[] inner = Bytes.concat(Collections.nCopies(1_100, frame).toArray(byte[][]::new));
    assertThat(table.load(inner)).isEmpty();
    assertThat(table.failure(Archives.gzip(inner))).contains("maxExpansion (1000)");
  }

  @Test
  void contentDecidesOverTheName() throws IOException {
    assertThat(table.load(new MemoryFile("a.json", Archives.gzip(CONTENT)))).hasSize(30);
    assertThat(table.failure(new MemoryFile("a.json.gz", CONTENT))).contains("gzip", "rename");
    assertThat(table.load(new MemoryFile("a.json.gz", Archives.gzip(new byte[0])))).isEmpty();
  }

  @Test
  void theLegacyFormatOfLz4Loads() {
    byte[] bytes = Base64.getDecoder().decode("AiFMGBMAAACfeyJpZCI6MX0KCQDtUCI6MX0K");
    assertThat(table.load(Bytes.concat(bytes, bytes))).hasSize(60).containsOnly("id=1");
    assertThat(table.failure(Arrays.copyOf(bytes, bytes.length - 1))).contains("cut short");
  }

  @Test
  void aBombFails() throws IOException {
    byte[] frame = Zstd.compress(" ".repeat(16 << 20).getBytes(StandardCharsets.UTF_8));
    byte[] bomb = Bytes.concat(Collections.nCopies(100, frame).toArray(byte[][]::new));
    assertThat(table.failure(bomb)).contains("maxExpansion (1000)");
    assertThat(
            new Table(Format.JSON, "maxExpansion", "1000000")
                .load(Arrays.copyOf(bomb, 5 * frame.length)))
        .isEmpty();
  }
}
