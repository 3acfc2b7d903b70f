package io.kelpline.formats.parquet;

import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.limit.Limits;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;

/**
 * Looks through a page for the counts by which Parquet's decoders size their arrays, and reserves
 * that memory first. A few bytes can declare gigabytes.
 */
final class ParquetEncodings {
  /** Counts memory, or fails the file. */
  interface Reservation {
    void take(long bytes);
  }

  private final Reservation memory;
  private final Limits limits;

  ParquetEncodings(Reservation memory, Limits limits) {
    this.memory = memory;
    this.limits = limits;
  }

  /** Leaves the buffer as it is. */
  void reserveValues(Encoding encoding, ByteBuffer values, int count) throws IOException {
    ByteBuffer in = values.slice();
    if (!in.hasRemaining()) {
      return;
    }
    switch (encoding) {
      case RLE -> reserveTruthRuns(in.position(Integer.BYTES), count);
      case DELTA_BINARY_PACKED, DELTA_LENGTH_BYTE_ARRAY -> reserveDeltas(in);
      case DELTA_BYTE_ARRAY -> reservePrefixed(in, count);
      case BYTE_STREAM_SPLIT -> memory.take(in.remaining());
      default -> {}
    }
  }

  /** A bit-packed run is unpacked whole, whether or not its bytes are there. */
  private void reserveTruthRuns(ByteBuffer in, int count) {
    long mostGroups = 0;
    for (long seen = 0; seen < count && in.hasRemaining(); ) {
      long header = unsigned(in);
      long length = header >> 1;
      boolean packed = (header & 1) == 1;
      if (packed) {
        mostGroups = Math.max(mostGroups, length);
      }
      seen += packed ? 8 * length : length;
      long bytes = packed ? length : 1;
      in.position(in.position() + (int) Math.min(bytes, in.remaining()));
    }
    memory.take(mostGroups * (8 * Integer.BYTES + 1));
  }

  /** All of a page's numbers are unpacked at once. Returns how many there are. */
  private long reserveDeltas(ByteBuffer values) {
    ByteBuffer in = values.slice();
    long blockLength = unsigned(in);
    long miniBlocks = unsigned(in);
    long count = unsigned(in);
    memory.take(Long.BYTES * (count + blockLength) + Integer.BYTES * miniBlocks);
    return count;
  }

  /** The lengths of shared prefixes, each of which sizes an array, then those of the suffixes. */
  private void reservePrefixed(ByteBuffer values, int count) throws IOException {
    long prefixes = reserveDeltas(values);
    ByteBufferInputStream in = ByteBufferInputStream.wrap(values.slice());
    DeltaBinaryPackingValuesReader lengths = new DeltaBinaryPackingValuesReader();
    lengths.initFromPage(count, in);
    for (long i = 0; i < prefixes; i++) {
      if (lengths.readInteger() > limits.recordSize()) {
        throw BrokenFileException.tooLarge("a value", limits.recordSize());
      }
    }
    reserveDeltas(values.position((int) in.position()));
  }

  /** A variable-length number, cut to 32 bits as the decoders cut it. */
  private static long unsigned(ByteBuffer in) {
    int value = 0;
    for (int shift = 0; in.hasRemaining(); shift += 7) {
      byte next = in.get();
      value |= (next & 0x7f) << shift;
      if (next >= 0) {
        break;
      }
    }
    return Integer.toUnsignedLong(value);
  }
}
