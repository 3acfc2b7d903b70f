package io.kelpline.tables.parquet;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;

/**
 * A page of a flat column in one of Kelpline's data files. A copy gets a new checksum, so damage
 * that is not seen here could never be seen again.
 *
 * @param size once it is unpacked
 */
record StoredPage(Kind kind, int rows, int size, BytesInput compressed) {
  enum Kind {
    DICTIONARY,
    PLAIN,
    NUMBERED
  }

  /**
   * A chunk's pages. Their checksums vouch for their content, and the footer for their headers.
   *
   * @throws IOException only for damage
   */
  static List<StoredPage> allIn(byte[] stored, ColumnChunkMetaData chunk) throws IOException {
    List<StoredPage> pages = new ArrayList<>();
    for (var rest = new ByteArrayInputStream(stored); rest.available() > 0; ) {
      PageHeader header = header(rest);
      int from = stored.length - rest.available();
      int length = (int) rest.skip(header.getCompressed_page_size());
      var checksum = new CRC32();
      checksum.update(stored, from, length);
      if ((int) checksum.getValue() != header.getCrc()) {
        throw new IOException("a page fails its checksum");
      }
      pages.add(of(header, BytesInput.from(stored, from, length)));
    }
    if (!agree(pages, chunk)) {
      throw new IOException("a page's header contradicts the footer");
    }
    return pages;
  }

  private static PageHeader header(ByteArrayInputStream in) throws IOException {
    try {
      return Util.readPageHeader(in);
    } catch (IOException | RuntimeException e) {
      throw new IOException("a page's header cannot be read", e);
    }
  }

  private static StoredPage of(PageHeader header, BytesInput compressed) {
    int size = header.getUncompressed_page_size();
    DataPageHeader data = header.getData_page_header();
    if (data == null) {
      return new StoredPage(Kind.DICTIONARY, 0, size, compressed);
    }
    boolean isPlain = data.getEncoding() == org.apache.parquet.format.Encoding.PLAIN;
    return new StoredPage(
        isPlain ? Kind.PLAIN : Kind.NUMBERED, data.getNum_values(), size, compressed);
  }

  private static boolean agree(List<StoredPage> pages, ColumnChunkMetaData chunk) {
    long rows = 0;
    long saved = 0;
    int plain = 0;
    for (StoredPage page : pages) {
      rows += page.rows;
      saved += page.size - page.compressed.size();
      plain += page.kind == Kind.PLAIN ? 1 : 0;
    }
    return rows == chunk.getValueCount()
        && saved == chunk.getTotalUncompressedSize() - chunk.getTotalSize()
        && plain == chunk.getEncodingStats().getNumDataPagesEncodedAs(Encoding.PLAIN);
  }
}
