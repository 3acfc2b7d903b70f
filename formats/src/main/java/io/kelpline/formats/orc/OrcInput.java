package io.kelpline.formats.orc;

import io.kelpline.formats.FileBytes;
import io.kelpline.formats.input.Ranges;
import io.kelpline.formats.limit.BlockMemory;
import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.limit.Limits;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcUtils;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.ReaderImpl;
import org.apache.orc.impl.SchemaEvolution;
import org.apache.orc.impl.TreeReaderFactory;
import org.apache.orc.impl.reader.ReaderEncryption;
import org.apache.orc.impl.reader.tree.BatchReader;
import org.jspecify.annotations.Nullable;

/** An open ORC file. The library's own reader takes whatever memory the footers ask for. */
final class OrcInput implements AutoCloseable {
  private static final String SPARK_VERSION = "org.apache.spark.version";

  /** Most footers are within this many bytes of the end, and so cost no second round trip. */
  private static final int TAIL = 16 << 10;

  /** About what the library's decoders take for one column. */
  private static final long PER_COLUMN = 16 << 10;

  private final FileBytes file;
  private final Limits limits;
  private final OrcFile.Version version;
  private final @Nullable OrcChunks chunks;
  private final OrcProto.Footer footer;
  private final TypeDescription schema;

  OrcInput(FileBytes file, Limits limits) throws IOException {
    this.file = file;
    this.limits = limits;
    long tailStart = Math.max(0, file.size() - TAIL);
    byte[] tail = Ranges.read(file, tailStart, file.size());
    int footerEnd = tail.length - 1 - (tail[tail.length - 1] & 0xff);
    if (footerEnd < 0) {
      throw new EOFException();
    }
    OrcProto.PostScript script =
        OrcProto.PostScript.parseFrom(Arrays.copyOfRange(tail, footerEnd, tail.length - 1));
    version = ReaderImpl.getFileVersion(script.getVersionList());
    if (version == OrcFile.Version.FUTURE || !script.hasFooterLength()) {
      throw new IOException("it has no footer of a known version");
    }
    int length = limits.checkMetadata("a footer", script.getFooterLength());
    byte[] packed =
        length <= footerEnd
            ? Arrays.copyOfRange(tail, footerEnd - length, footerEnd)
            : Ranges.read(file, tailStart + footerEnd - length, tailStart + footerEnd);
    CompressionKind kind = CompressionKind.valueOf(script.getCompression().name());
    long chunkSize =
        script.hasCompressionBlockSize()
            ? script.getCompressionBlockSize()
            : ReaderImpl.getCompressionBlockSize(script);
    chunks =
        kind == CompressionKind.NONE
            ? null
            : new OrcChunks(kind, limits.checkBlock("a compression block", chunkSize));
    try {
      footer = OrcProto.Footer.parseFrom(unpackFooter(packed, 0, length));
      schema = schemaOf(footer, limits);
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  private static TypeDescription schemaOf(OrcProto.Footer footer, Limits limits)
      throws IOException {
    if (footer.getEncryption().getVariantsCount() > 0) {
      throw new BrokenFileException(
          "it has encrypted columns, which cannot be read. Send it without encryption.");
    }
    new BlockMemory("a schema", limits).take(PER_COLUMN * footer.getTypesCount());
    OrcUtils.isValidTypeTree(footer.getTypesList(), 0);
    return OrcUtils.convertTypeFromProtobuf(footer.getTypesList(), 0);
  }

  TypeDescription schema() {
    return schema;
  }

  List<OrcProto.StripeInformation> stripes() {
    return footer.getStripesList();
  }

  boolean isFromSpark() {
    return footer.getMetadataList().stream().anyMatch(item -> item.getName().equals(SPARK_VERSION));
  }

  OrcStripe read(OrcProto.StripeInformation stripe) throws IOException {
    long streams = Math.addExact(stripe.getIndexLength(), stripe.getDataLength());
    long length = streams + limits.checkMetadata("a stripe's footer", stripe.getFooterLength());
    if (streams < 0 || length < 0 || length > file.size() || stripe.getNumberOfRows() < 0) {
      throw new EOFException();
    } else if (length > 2L * limits.blockSize()) {
      throw new BrokenFileException(
          "a stripe is over 256 MB and eight times maxRecordSize. Write smaller ones, or raise the option and run `kelpline retry`.");
    } else if (stripe.getDataLength() == 0) {
      // Rows without values take no bytes, but they do take time.
      limits.checkExpansion(length, stripe.getNumberOfRows());
    }
    byte[] bytes = Ranges.read(file, stripe.getOffset(), stripe.getOffset() + length);
    BlockMemory memory = new BlockMemory("a stripe, once unpacked,", limits);
    memory.take(length + PER_COLUMN * footer.getTypesCount());
    return new OrcStripe(
        schema,
        OrcProto.StripeFooter.parseFrom(unpackFooter(bytes, (int) streams, bytes.length)),
        (from, to) -> new OrcStream(bytes, from, to, chunks, memory),
        (int) streams,
        memory);
  }

  /** The library's decoders for all columns, which have yet to be started on a stripe. */
  BatchReader newDecoder() throws IOException {
    boolean gregorian = footer.getCalendar() == OrcProto.CalendarKind.PROLEPTIC_GREGORIAN;
    // Where a file names no calendar, only Java's writer means the Julian one for old dates.
    boolean fromJava = footer.getWriter() == OrcFile.WriterImplementation.ORC_JAVA.getId();
    SchemaEvolution unchanged = new SchemaEvolution(schema, null, new Reader.Options());
    return TreeReaderFactory.createRootReader(
        unchanged.getReaderSchema(),
        new TreeReaderFactory.ReaderContext()
            .setSchemaEvolution(unchanged)
            .fileFormat(version)
            .useUTCTimestamp(true)
            .setProlepticGregorian(gregorian, gregorian || fromJava)
            .setEncryption(new ReaderEncryption()));
  }

  private byte[] unpackFooter(byte[] packed, int from, int to) throws IOException {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    try (OrcStream in =
        new OrcStream(packed, from, to, chunks, new BlockMemory("a footer", limits))) {
      for (int count; (count = in.available()) > 0; ) {
        limits.checkMetadata("a footer", (long) content.size() + count);
        byte[] chunk = new byte[count];
        content.write(chunk, 0, in.read(chunk, 0, count));
      }
    }
    return content.toByteArray();
  }

  @Override
  public void close() {
    if (chunks != null) {
      chunks.close();
    }
  }
}
