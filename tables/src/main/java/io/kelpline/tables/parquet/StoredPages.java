package io.kelpline.tables.parquet;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputDecompressor;
import org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.Type;

/** The pages of the flat columns in one of Kelpline's data files, a row group at a time. */
final class StoredPages implements Closeable {
  private static final Set<Encoding> OWN_ENCODINGS =
      Set.of(Encoding.RLE, Encoding.PLAIN, ValueDictionary.ENCODING);

  private final Configuration settings = new Configuration(false);
  private final CodecFactory codecs = new CodecFactory(settings, 0);
  private final SeekableInputStream in;
  private final List<BlockMetaData> groups;
  private final Iterator<BlockMetaData> toCopy;
  private final Set<Type> flat;
  private final CompressionCodecName codec;
  private int groupEnd;

  /** The shape and the codec are those of the copy. */
  StoredPages(HadoopInputFile file, ParquetShape shape, CompressionCodecName codec)
      throws IOException {
    this.codec = codec;
    flat = shape.flat();
    in = file.newStream();
    try {
      var options = ParquetReadOptions.builder(new HadoopParquetConfiguration(settings)).build();
      groups = ParquetFileReader.readFooter(file, options, in).getBlocks();
    } catch (IOException | RuntimeException e) {
      in.close();
      throw e;
    }
    toCopy = groups.iterator();
  }

  long rows() {
    return groups.stream().mapToLong(BlockMetaData::getRowCount).sum();
  }

  /** False if the table has gained a column, a type or a codec since. */
  boolean fitTheCopy() {
    return groups.stream().allMatch(group -> flatChunks(group).size() == flat.size());
  }

  private List<ColumnChunkMetaData> flatChunks(BlockMetaData group) {

    return group.getColumns().stream()
        .filter(chunk -> chunk.getPath().size() == 1 && flat.contains(chunk.getPrimitiveType()))
        .filter(
            chunk -> chunk.getCodec() == codec && OWN_ENCODINGS.containsAll(chunk.getEncodings()))
        .toList();
  }

  /** Copies the row group that has this row, unless it has done so. Rows come in order. */
  void copyGroupOf(int position, BitSet dropped, DataFiles.Open to) throws IOException {
    while (position >= groupEnd) {
      BlockMetaData group = toCopy.next();
      int first = groupEnd;
      groupEnd += Math.toIntExact(group.getRowCount());
      if (position < groupEnd) {
        ParquetFile.CopiedGroup copy = to.beginCopiedGroup();
        BitSet droppedHere = dropped.get(first, groupEnd);
        for (ColumnChunkMetaData chunk : flatChunks(group)) {
          boolean hasNulls = chunk.getStatistics().getNumNulls() != 0;
          copy(chunk, new ChunkCopy(chunk.getPrimitiveType(), hasNulls, droppedHere, copy));
        }
      }
    }
  }

  @SuppressWarnings("deprecation") // The successor of toByteArray gives a buffer to release.
  private void copy(ColumnChunkMetaData chunk, ChunkCopy to) throws IOException {
    byte[] stored = new byte[Math.toIntExact(chunk.getTotalSize())];
    in.seek(chunk.getStartingPos());
    in.readFully(stored);
    BytesInputDecompressor decompressor = codecs.getDecompressor(codec);
    for (var rest = new ByteArrayInputStream(stored); rest.available() > 0; ) {
      PageHeader header = Util.readPageHeader(rest);
      BytesInput compressed = BytesInput.from(rest.readNBytes(header.getCompressed_page_size()));
      byte[] content =
          decompressor.decompress(compressed, header.getUncompressed_page_size()).toByteArray();
      DataPageHeader data = header.getData_page_header();
      if (header.isSetDictionary_page_header()) {
        to.takeDictionary(content, header.getDictionary_page_header().getNum_values());
      } else if (data.getEncoding() == org.apache.parquet.format.Encoding.PLAIN) {
        to.takePlainPage(content, data.getNum_values(), compressed);
      } else {
        to.takeNumberedPage(content, data.getNum_values());
      }
    }
    to.finish();
  }

  @Override
  public void close() throws IOException {
    codecs.release();
    in.close();
  }
}
