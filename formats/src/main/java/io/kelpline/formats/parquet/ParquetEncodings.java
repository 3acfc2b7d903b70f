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

  /** Of miniblocks in a block, and of values in a miniblock. Writers have 4 and 32, or so. */
  private static final int MOST_IN_BLOCK = 1 << 14;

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
      case DELTA_BINARY_PACKED, DELTA_LENGTH_BYTE_ARRAY -> reserveDeltas(in, count);
      case DELTA_BYTE_ARRAY -> reservePrefixed(in, count);
      case BYTE_STREAM_SPLIT -> memory.take(in.remaining());
      default -> {}
    }
  }

  /** All of a page's numbers are unpacked at once. Returns how many there are. */
  private long reserveDeltas(ByteBuffer values, int places) throws IOException {
    ByteBuffer in = values.slice();
    long blockLength = unsigned(in);
    long miniBlocks = unsigned(in);
    long count = unsigned(in);
    memory.take(Long.BYTES * (count + blockLength) + Integer.BYTES * miniBlocks);
    // Or each page of a few bytes could have the decoder clear as much memory as one may take.
    if (count > places || miniBlocks > MOST_IN_BLOCK || blockLength > miniBlocks * MOST_IN_BLOCK) {
      throw new IOException("a page's deltas have an impossible size");
    }
    return count;
  }

  /** The lengths of shared prefixes, each of which sizes an array, then those of the suffixes. */
  private void reservePrefixed(ByteBuffer values, int count) throws IOException {
    long prefixes = reserveDeltas(values, count);
    ByteBufferInputStream in = ByteBufferInputStream.wrap(values.slice());
    DeltaBinaryPackingValuesReader lengths = new DeltaBinaryPackingValuesReader();
    lengths.initFromPage(count, in);
    for (long i = 0; i < prefixes; i++) {
      if (lengths.readInteger() > limits.recordSize()) {
        throw BrokenFileException.tooLarge("a value", limits.recordSize());
      }
    }
    reserveDeltas(values.position((int) in.position()), count);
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
