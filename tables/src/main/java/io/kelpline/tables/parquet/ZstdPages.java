package io.kelpline.tables.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Keeps zstd's tables from page to page, where Parquet's codec sets megabytes up for each. */
final class ZstdPages implements BytesInputCompressor {
  private final ZstdCompressCtx zstd =
      new ZstdCompressCtx().setLevel(Zstd.defaultCompressionLevel());

  @Override
  @SuppressWarnings("deprecation") // Its successor gives a buffer, which zstd would have to copy.
  public BytesInput compress(BytesInput page) throws IOException {
    return BytesInput.from(zstd.compress(page.toByteArray()));
  }

  @Override
  public CompressionCodecName getCodecName() {
    return CompressionCodecName.ZSTD;
  }

  @Override
  public void release() {
    zstd.close();
  }
}
