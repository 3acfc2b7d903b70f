package io.kelpline.tables;

import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** How the table's data files are compressed. */
public enum Compression {
  ZSTD,
  SNAPPY,
  GZIP,
  LZ4,
  NONE;

  BytesInputCompressor compressor(int pageBytes) {
    var parquet = new CodecFactory(new Configuration(false), pageBytes);
    return switch (this) {
      case ZSTD -> new ZstdPages();
      case SNAPPY -> parquet.getCompressor(CompressionCodecName.SNAPPY);
      case GZIP -> parquet.getCompressor(CompressionCodecName.GZIP);
      // Parquet's plain LZ4 has Hadoop's framing, which other engines cannot read.
      case LZ4 -> parquet.getCompressor(CompressionCodecName.LZ4_RAW);
      case NONE -> parquet.getCompressor(CompressionCodecName.UNCOMPRESSED);
    };
  }
}
