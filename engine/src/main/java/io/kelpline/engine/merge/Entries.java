package io.kelpline.engine.merge;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.kelpline.tables.parquet.Spill;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/** Entries in buckets by their key's hash. Past a limit, they wait on disk. */
final class Entries implements AutoCloseable {
  static final int BUCKETS = 256;
  private static final int OVERHEAD_BYTES = 64;

  /** Takes an entry that is valid until the next. */
  interface Sink {
    void accept(InternalRow entry) throws IOException;
  }

  private final List<List<UnsafeRow>> waiting =
      Stream.<List<UnsafeRow>>generate(ArrayList::new).limit(BUCKETS).toList();
  private final Spill<Integer> spill = new Spill<>();
  private final KeyColumns columns;
  private final long mostBytes;
  private long bytes;

  Entries(KeyColumns columns, long mostBytes) {
    this.columns = columns;
    this.mostBytes = mostBytes;
  }

  void add(long hash, UnsafeRow entry) throws IOException {
    waiting.get(Math.floorMod(hash, BUCKETS)).add(entry);
    bytes += entry.getSizeInBytes() + OVERHEAD_BYTES;
    if (bytes > mostBytes) {
      for (int bucket = 0; bucket < BUCKETS; bucket++) {
        spill.add(bucket, packed(waiting.get(bucket)));
        waiting.get(bucket).clear();
      }
      bytes = 0;
    }
  }

  private static byte[] packed(List<UnsafeRow> entries) {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    for (UnsafeRow entry : entries) {
      // A long, so that each starts on a word.
      out.writeLong(entry.getSizeInBytes());
      out.write(entry.getBytes());
    }
    return out.toByteArray();
  }

  private void unpack(byte[] packed, Sink sink) throws IOException {
    var entry = new UnsafeRow(columns.entries().size());
    for (var rest = ByteBuffer.wrap(packed); rest.hasRemaining(); ) {
      int length = (int) rest.getLong();
      entry.pointTo(packed, Platform.BYTE_ARRAY_OFFSET + (long) rest.position(), length);
      sink.accept(entry);
      rest.position(rest.position() + length);
    }
  }

  /** One key may have more of them than fit in memory. */
  void forEachIn(int bucket, Sink sink) throws IOException {
    spill.replay(bucket, packed -> unpack(packed, sink));
    for (InternalRow entry : waiting.get(bucket)) {
      sink.accept(entry);
    }
  }

  @Override
  public void close() {
    spill.close();
  }
}
