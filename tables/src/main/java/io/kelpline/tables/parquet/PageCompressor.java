package io.kelpline.tables.parquet;

import io.kelpline.tables.Compression;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/** One file's codec. Parquet takes pages only through it, so it lets a copied one pass. */
final class PageCompressor implements BytesInputCompressor {
  private static final int FIRST_BUFFER_BYTES = 4 << 10;

  private record Known(BytesInput content, BytesInput compressed) {}

  private final BytesInputCompressor codec;
  private @Nullable Known known;

  PageCompressor(Compression compression) {
    codec =
        compression == Compression.ZSTD
            ? new ZstdPages()
            : new CodecFactory(new Configuration(false), FIRST_BUFFER_BYTES)
                .getCompressor(nameOf(compression));
  }

  static CompressionCodecName nameOf(Compression compression) {
    return switch (compression) {
      case ZSTD -> CompressionCodecName.ZSTD;
      case SNAPPY -> CompressionCodecName.SNAPPY;
      case GZIP -> CompressionCodecName.GZIP;
      // Parquet's plain LZ4 has Hadoop's framing, which other engines cannot read.
      case LZ4 -> CompressionCodecName.LZ4_RAW;
      case NONE -> CompressionCodecName.UNCOMPRESSED;
    };
  }

  /** Gives the next page to write. */
  BytesInput known(byte[] content, BytesInput compressed) {
    known = new Known(BytesInput.from(content), compressed);
    return known.content;
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public BytesInput compress(BytesInput page) throws IOException {
    return known != null && known.content == page ? known.compressed : codec.compress(page);
  }

  @Override
  public CompressionCodecName getCodecName() {
    return codec.getCodecName();
  }

  @Override
  public void release() {
    codec.release();
  }
}
