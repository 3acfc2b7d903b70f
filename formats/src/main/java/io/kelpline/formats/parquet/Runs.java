package io.kelpline.formats.parquet;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.column.values.bitpacking.BytePacker;
import org.apache.parquet.column.values.bitpacking.Packer;

/**
 * Reads Parquet's encoding of small numbers, many at a time. The library's decoder gives one at a
 * time, and takes as much memory as a few bytes declare.
 */
@SuppressWarnings("ByteBufferBackingArray") // Pages lie in arrays, and their offsets are heeded.
final class Runs implements ParquetPages.Numbers {
  private static final int GROUP = 8;

  private final byte[] bytes;
  private final int end;
  private final int bits;
  private final BytePacker packer;
  private int at;

  // What is left of the current run, which is either packed or of one number.
  private long left;
  private boolean isPacked;
  private int repeated;

  private final int[] group = new int[GROUP];
  private int inGroup;
  private int groupEnd;

  Runs(ByteBuffer encoded, int bits) throws IOException {
    if (bits < 0 || bits > Integer.SIZE) {
      throw new IOException("a page's numbers have an impossible width");
    }
    bytes = encoded.array();
    at = encoded.arrayOffset() + encoded.position();
    end = at + encoded.remaining();
    this.bits = bits;
    packer = Packer.LITTLE_ENDIAN.newBytePacker(bits);
  }

  /** Plain truth values, which are one packed run without a header. */
  static Runs ofBits(ByteBuffer plain) throws IOException {
    var bits = new Runs(plain, 1);
    bits.isPacked = true;
    bits.left = Long.MAX_VALUE;
    return bits;
  }

  /** Takes runs that follow their length, and moves the page on to what follows them. */
  static Runs afterLength(ByteBuffer page, int bits) throws IOException {
    int length = page.order(ByteOrder.LITTLE_ENDIAN).getInt();
    if (length < 0 || length > page.remaining()) {
      throw new EOFException();
    }
    ByteBuffer runs = page.slice(page.position(), length);
    page.position(page.position() + length);
    return new Runs(runs, bits);
  }

  @Override
  @SuppressWarnings("deprecation") // Its successor reads from a buffer, a byte at a time.
  public void read(int[] into, int count) throws IOException {
    for (int done = 0; done < count; ) {
      if (left == 0) {
        beginRun();
      }
      int until = done + (int) Math.min(left, count - done);
      left -= until - done;
      if (!isPacked) {
        Arrays.fill(into, done, until, repeated);
        done = until;
      }
      while (done < until) {
        if (inGroup < groupEnd) {
          into[done++] = group[inGroup++];
        } else if (until - done >= GROUP && end - at >= bits) {
          packer.unpack8Values(bytes, at, into, done);
          at += bits;
          done += GROUP;
        } else if (at < end || bits == 0) {
          // Some writers leave out the bytes that the last group does not need.
          int to = Math.min(end, at + bits);
          packer.unpack8Values(Arrays.copyOf(Arrays.copyOfRange(bytes, at, to), bits), 0, group, 0);
          groupEnd = bits == 0 ? GROUP : (to - at) * Byte.SIZE / bits;
          at = to;
          inGroup = 0;
        } else {
          throw new EOFException();
        }
      }
    }
  }

  private void beginRun() throws IOException {
    long header = 0;
    int next;
    int shift = 0;
    do {
      next = nextByte();
      header |= (next & 0x7fL) << shift;
      shift += 7;
    } while (next >= 0x80 && shift < Integer.SIZE);
    // Readers differ on what these mean.
    if (header >> 1 == 0 || header >> Integer.SIZE != 0 || next >= 0x80) {
      throw new IOException("a run has an impossible length");
    }
    isPacked = (header & 1) == 1;
    left = (header >> 1) * (isPacked ? GROUP : 1);
    repeated = 0;
    for (int taken = 0; !isPacked && taken < bits; taken += Byte.SIZE) {
      repeated |= nextByte() << taken;
    }
  }

  private int nextByte() throws EOFException {
    if (at == end) {
      throw new EOFException();
    }
    return bytes[at++] & 0xff;
  }
}
