package io.kelpline.formats.codec;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.lzo.LzoDecompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.XZInputStream;

/**
 * The compression formats. A file's first bytes decide; its name only where a format has no mark.
 */
@SuppressWarnings("ImmutableEnumChecker") // The lists are immutable.
public enum Codec {
  GZIP(List.of(".gz", ".gzip"), "1f8b"),
  BZIP2(List.of(".bz2", ".bzip2"), "425a683[1-9](314159265359|177245385090)"),
  ZSTD(List.of(".zst", ".zstd"), "28b52ffd|5.2a4d18"),
  XZ(List.of(".xz"), "fd377a585a00"),
  LZ4(List.of(), "04224d18"),
  LEGACY_LZ4(List.of(), "02214c18"),
  SNAPPY(List.of(".sz"), "ff060000734e61507059"),
  SNAPPY_JAVA(List.of(), "82534e4150505900"),
  LZOP(List.of(".lzo"), LzopStream.MAGIC),
  HADOOP_SNAPPY(List.of(".snappy"), null),
  HADOOP_LZ4(List.of(".lz4"), null),
  HADOOP_LZO(List.of(".lzo_deflate"), null),
  DEFLATE(List.of(".deflate", ".zlib"), null);

  /** How many of a file's first bytes {@link #byContent} needs. */
  public static final int MARK_LENGTH = 10;

  private static final int XZ_MEMORY_KIB = 128 << 10;
  private static final List<Codec> ALL = List.of(values());

  private final List<String> extensions;
  private final @Nullable Pattern mark;

  Codec(List<String> extensions, @Nullable String markInHex) {
    this.extensions = extensions;
    this.mark = markInHex == null ? null : Pattern.compile(markInHex);
  }

  public static Optional<Codec> byExtension(String name) {
    String extension = name.substring(Math.max(0, name.lastIndexOf('.'))).toLowerCase(Locale.ROOT);
    for (Codec codec : ALL) {
      if (codec.extensions.contains(extension)) {
        return Optional.of(codec);
      }
    }
    return Optional.empty();
  }

  public static Optional<Codec> byContent(byte[] head) {
    String hex = HexFormat.of().formatHex(head, 0, Math.min(head.length, MARK_LENGTH));
    for (Codec codec : ALL) {
      if (codec.mark != null && codec.mark.matcher(hex).lookingAt()) {
        return Optional.of(codec);
      }
    }
    return Optional.empty();
  }

  public boolean hasMark() {
    return mark != null;
  }

  /** Whether unpacking takes about as long as parsing, or longer. */
  public boolean isSlow() {
    return this == GZIP || this == BZIP2 || this == XZ || this == DEFLATE;
  }

  /** The name that users know it by. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace("hadoop_", "").replace('_', '-');
  }

  /** Unpacks all members or frames. Bad data gives an {@link IOException} or an unchecked one. */
  public InputStream open(InputStream in) throws IOException {
    return switch (this) {
      // The JDK's reader takes a damaged later member for the end of the file.
      case GZIP ->
          GzipCompressorInputStream.builder()
              .setInputStream(in)
              .setDecompressConcatenated(true)
              .get();
      case BZIP2 -> new BZip2CompressorInputStream(in, true);
      case ZSTD ->
          new ZstdInputStreamNoFinalizer(new LastByteApart(in), RecyclingBufferPool.INSTANCE);
      case XZ -> new XZInputStream(in, XZ_MEMORY_KIB);
      case LZ4 -> new Lz4Frames(in);
      case LEGACY_LZ4 -> new LegacyLz4Stream(in);
      case SNAPPY -> new SnappyFrames(in);
      case SNAPPY_JAVA -> new SnappyJavaStream(in);
      case LZOP -> new LzopStream(in);
      case HADOOP_SNAPPY -> new HadoopBlockStream(in, new SnappyDecompressor());
      case HADOOP_LZ4 -> new HadoopBlockStream(in, new Lz4Decompressor());
      case HADOOP_LZO -> new HadoopBlockStream(in, new LzoDecompressor());
      case DEFLATE -> new ZlibStream(in);
    };
  }
}
