package io.kelpline.formats.codec;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import io.airlift.compress.lzo.LzoHadoopStreams;
import io.airlift.compress.lzo.LzopHadoopStreams;
import io.airlift.compress.snappy.SnappyHadoopStreams;
import io.kelpline.core.options.Options;
import io.kelpline.formats.MemoryFile;
import io.kelpline.formats.input.Guard;
import io.kelpline.formats.input.Unpacked;
import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.limit.Limits;
import io.kelpline.testkit.fuzz.Caps;
import io.kelpline.testkit.fuzz.FuzzInput;
import io.kelpline.testkit.fuzz.FuzzTarget;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.zip.InflaterInputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.xerial.snappy.SnappyError;
import org.xerial.snappy.SnappyFramedInputStream;
import org.xerial.snappy.SnappyInputStream;

/** Packed bytes break their file, or unpack to what a library's reader makes of them. */
class CodecFuzzTest extends FuzzTarget {
  /** A linked LZ4 block of a few bytes is unpacked behind a copy of its 64 KB window. */
  private static final Caps LZ4_CAPS = Caps.ofMegabytes(128);

  private static final Caps CAPS = Caps.ofMegabytes(8);
  private static final Limits LIMITS = Limits.of(Options.defaults());
  private static final int MOST_UNPACKED = 1 << 20;
  private static final int LZOP_METHOD_AT = 15;
  private static final List<String> UNMARKED = List.of("snappy", "lz4", "lzo_deflate", "deflate");

  /** Their framing is wholly a library's. */
  private static final Set<Codec> NOT_OURS = Set.of(Codec.GZIP, Codec.BZIP2, Codec.ZSTD, Codec.XZ);

  @Override
  protected List<byte[]> seeds() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    for (CodecTest.Archive archive : CodecTest.archives().toList()) {
      Codec codec = Unpacked.codecOf(archive.file(archive.bytes()), archive.bytes()).orElseThrow();
      boolean libraryLacksIt = codec == Codec.LZOP && archive.bytes()[LZOP_METHOD_AT] != 1;
      if (!NOT_OURS.contains(codec) && !libraryLacksIt) {
        seeds.add(
            FuzzInput.seed(archive.bytes(), Math.max(0, UNMARKED.indexOf(archive.extension()))));
      }
    }
    byte[] linked = Lz4Samples.frame(36, Lz4Samples.LITERALS, Lz4Samples.LINKED);
    byte[] skippable = HexFormat.of().parseHex("502a4d180100000000");
    seeds.add(FuzzInput.seed(Bytes.concat(linked, skippable, linked), 0));
    seeds.add(FuzzInput.seed(HexFormat.of().parseHex("02214c1812000000" + Lz4Samples.LITERALS), 0));
    return seeds;
  }

  @Override
  protected Outcome check(FuzzInput input) throws Exception {
    String name = "a." + input.oneOf(UNMARKED);
    byte[] packed = input.rest();
    var file = new MemoryFile(name, packed);
    Codec codec = Unpacked.codecOf(file, packed).orElseThrow();
    if (NOT_OURS.contains(codec)) {
      return Outcome.UNCHECKED;
    }

    Optional<byte[]> ours = (codec == Codec.LZ4 ? LZ4_CAPS : CAPS).run(() -> unpack(file));

    if (ours.isEmpty()) {
      return Outcome.REFUSED;
    }
    Optional<byte[]> theirs =
        ours.get().length < MOST_UNPACKED ? byLibrary(codec, packed) : Optional.empty();
    // What has a codec's mark is unpacked once more.
    if (theirs.isEmpty() || Codec.byContent(theirs.get()).isPresent()) {
      return Outcome.UNCHECKED;
    }
    assertThat(ours.get()).as(codec.name()).isEqualTo(theirs.get());
    return Outcome.ACCEPTED;
  }

  private static Optional<byte[]> unpack(MemoryFile file) throws IOException {
    try (InputStream in = Unpacked.contentOf(new Guard(file, row -> {}), LIMITS)) {
      return Optional.of(in.readNBytes(MOST_UNPACKED));
    } catch (BrokenFileException refused) {
      return Optional.empty();
    }
  }

  /** Empty if it refuses them, or stops before their end. */
  private static Optional<byte[]> byLibrary(Codec codec, byte[] packed) {
    var in = new ByteArrayInputStream(packed);
    try (InputStream content = open(codec, in)) {
      return Optional.of(content.readNBytes(MOST_UNPACKED)).filter(all -> in.available() == 0);
    } catch (IOException | RuntimeException | SnappyError refused) {
      return Optional.empty();
    }
  }

  private static InputStream open(Codec codec, InputStream in) throws IOException {
    return switch (codec) {
      case LZ4 -> new FramedLZ4CompressorInputStream(in, true);
      case SNAPPY -> new SnappyFramedInputStream(in);
      case SNAPPY_JAVA -> new SnappyInputStream(in);
      case LZOP -> new LzopHadoopStreams().createInputStream(in);
      case HADOOP_SNAPPY -> new SnappyHadoopStreams().createInputStream(in);
      case HADOOP_LZ4 -> new Lz4HadoopStreams().createInputStream(in);
      case HADOOP_LZO -> new LzoHadoopStreams().createInputStream(in);
      case DEFLATE -> new InflaterInputStream(in);
      case LEGACY_LZ4 -> open(Codec.LZ4, new ByteArrayInputStream(asFrame(in.readAllBytes())));
      default -> throw new AssertionError(codec);
    };
  }

  /** No library reads the legacy format, but it has the blocks of a frame. */
  private static byte[] asFrame(byte[] legacy) {
    byte[] blocks = Arrays.copyOfRange(legacy, Integer.BYTES, legacy.length);
    return Bytes.concat(HexFormat.of().parseHex("04224d18607073"), blocks, new byte[Integer.BYTES]);
  }
}
