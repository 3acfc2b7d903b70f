package io.kelpline.formats.orc;

import io.kelpline.formats.limit.BlockMemory;
import java.io.EOFException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcProto.ColumnEncoding;
import org.apache.orc.OrcProto.Stream;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.InStream;
import org.apache.orc.impl.IntegerReader;
import org.apache.orc.impl.RunLengthIntegerReader;
import org.apache.orc.impl.RunLengthIntegerReaderV2;
import org.apache.orc.impl.StreamName;
import org.apache.orc.impl.reader.ReaderEncryption;
import org.apache.orc.impl.reader.StripePlanner;
import org.jspecify.annotations.Nullable;

/** A stripe in memory, as the library's decoders ask for it: they get {@link OrcStream}s. */
final class OrcStripe extends StripePlanner {
  /** Opens a stream between two offsets in the stripe. */
  interface Streams {
    OrcStream open(int from, int to);
  }

  private record Extent(int from, int to) {}

  private final OrcProto.StripeFooter footer;
  private final Streams streams;
  private final BlockMemory memory;
  private final Map<StreamName, Extent> extents = new HashMap<>();

  /**
   * @param length of all the streams together
   */
  OrcStripe(
      TypeDescription schema,
      OrcProto.StripeFooter footer,
      Streams streams,
      int length,
      BlockMemory memory)
      throws IOException {
    super(schema, new ReaderEncryption(), null, OrcFile.CURRENT_WRITER, false, 0);
    this.footer = footer;
    this.streams = streams;
    this.memory = memory;
    int at = 0;
    for (StreamName.Area area : List.of(StreamName.Area.INDEX, StreamName.Area.DATA)) {
      for (Stream stream : footer.getStreamsList()) {
        if (StreamName.getArea(stream.getKind()) != area) {
          continue;
        } else if (stream.getLength() < 0 || stream.getLength() > length - at) {
          throw new EOFException();
        }
        Extent extent = new Extent(at, at + (int) stream.getLength());
        if (stream.hasKind()) {
          extents.put(new StreamName(stream.getColumn(), stream.getKind()), extent);
        }
        at = extent.to();
      }
    }
    for (int column = 0; column <= schema.getMaximumId(); column++) {
      if (hasDictionary(column)) {
        countDictionary(column);
      }
    }
  }

  /** The library holds a dictionary whole, in arrays of the sizes that the file declares. */
  private void countDictionary(int column) throws IOException {
    try (InStream stream = stream(column, Stream.Kind.LENGTH)) {
      if (stream != null) {
        long entries = Integer.toUnsignedLong(getEncoding(column).getDictionarySize());
        memory.take(Integer.BYTES * entries);
        IntegerReader lengths = integers(column, stream);
        for (long i = 0; i < entries; i++) {
          memory.take(lengths.next());
        }
      }
    }
  }

  BlockMemory memory() {
    return memory;
  }

  boolean hasDictionary(int column) {
    ColumnEncoding.Kind kind = getEncoding(column).getKind();
    return kind == ColumnEncoding.Kind.DICTIONARY || kind == ColumnEncoding.Kind.DICTIONARY_V2;
  }

  /** The lengths of a column's texts, lists or maps, from the first on. */
  IntegerReader lengths(int column) throws IOException {
    return integers(column, stream(column, Stream.Kind.LENGTH));
  }

  private IntegerReader integers(int column, @Nullable InStream stream) throws IOException {
    return switch (getEncoding(column).getKind()) {
      case DIRECT, DICTIONARY -> new RunLengthIntegerReader(stream, false);
      case DIRECT_V2, DICTIONARY_V2 -> new RunLengthIntegerReaderV2(stream, false, false);
    };
  }

  @Nullable InStream stream(int column, Stream.Kind kind) {
    return getStream(new StreamName(column, kind));
  }

  /** Each call gives a stream of its own. */
  @Override
  public @Nullable InStream getStream(StreamName name) {
    Extent extent = extents.get(name);
    return extent == null ? null : streams.open(extent.from(), extent.to());
  }

  @Override
  public ColumnEncoding getEncoding(int column) {
    return footer.getColumns(column);
  }

  @Override
  public String getWriterTimezone() {
    return footer.getWriterTimezone();
  }
}
