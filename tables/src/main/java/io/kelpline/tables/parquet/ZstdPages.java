package io.kelpline.tables.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Keeps zstd's tables from page to page, where Parquet's codec sets megabytes up for each. */
final class ZstdPages
    implements BytesInputCompressor { // The usual level, 3, takes over twice as long for files that
  // are about 1% smaller.
  private static final int LEVEL = 1;

  private static final int MOST_KEPT = 1 << 20;

  private final ZstdCompressCtx zstd = new ZstdCompressCtx().setLevel(LEVEL);
  private byte[] packed = {};

  @Override
  @SuppressWarnings("deprecation") // Its successor gives a buffer, which zstd would have to copy.
  public BytesInput compress(BytesInput page) throws IOException {
    byte[] content = page.toByteArray();
    int most = Math.toIntExact(Zstd.compressBound(content.length));
    // Parquet copies each result before it asks for the next.
    byte[] room = packed.length >= most ? packed : new byte[most];
    packed = most <= MOST_KEPT ? room : packed;
    return BytesInput.from(room, 0, zstd.compress(room, content));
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
