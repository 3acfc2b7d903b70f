package io.kelpline.checkpoint;

import static com.google.common.base.Preconditions.checkArgument;

import io.airlift.compress.Compressor;
import io.airlift.compress.Decompressor;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyCompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.zstd.ZstdCompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.util.Arrays;

/** The codecs of journal records, manifests and the database's blocks. */
enum Compression {
  ZSTD('z'),
  SNAPPY('s'),
  LZ4('l'),
  NONE('n');

  // What the formats allow, so that a wrong length takes no memory.
  private static final int ZSTD_BEST_RATIO = 32 << 10;
  private static final int OTHERS_BEST_RATIO = 256;

  /** Stored. */
  final byte code;

  Compression(char code) {
    this.code = (byte) code;
  }

  static Compression of(byte code) {
    return Arrays.stream(values())
        .filter(codec -> codec.code == code)
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("unknown codec " + code));
  }

  byte[] compress(byte[] plain) {
    return switch (this) {
      case ZSTD -> compressWith(new ZstdCompressor(), plain);
      case SNAPPY -> compressWith(new SnappyCompressor(), plain);
      case LZ4 -> compressWith(new Lz4Compressor(), plain);
      case NONE -> plain;
    };
  }

  byte[] expand(byte[] packed, int length) {
    return switch (this) {
      case ZSTD -> expandWith(new ZstdDecompressor(), ZSTD_BEST_RATIO, packed, length);
      case SNAPPY -> expandWith(new SnappyDecompressor(), OTHERS_BEST_RATIO, packed, length);
      case LZ4 -> expandWith(new Lz4Decompressor(), OTHERS_BEST_RATIO, packed, length);
      case NONE -> packed;
    };
  }

  private static byte[] compressWith(Compressor codec, byte[] plain) {
    byte[] packed = new byte[codec.maxCompressedLength(plain.length)];
    return Arrays.copyOf(packed, codec.compress(plain, 0, plain.length, packed, 0, packed.length));
  }

  private static byte[] expandWith(Decompressor codec, long bestRatio, byte[] packed, int length) {
    checkArgument(length >= 0 && length <= bestRatio * packed.length, "its length is impossible");
    byte[] plain = new byte[length];
    try {
      return Arrays.copyOf(plain, codec.decompress(packed, 0, packed.length, plain, 0, length));
    } catch (RuntimeException e) {
      throw new IllegalArgumentException("it cannot be unpacked", e);
    }
  }
}
