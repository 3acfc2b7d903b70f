package io.kelpline.tables.parquet;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.kelpline.core.TemporaryFile;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Rows that wait by partition in a private temporary file. */
final class Spill implements AutoCloseable {
  /** Takes a row that is valid until the next. */
  interface Sink {
    void accept(InternalRow row) throws IOException;
  }

  private record Stretch(long start, int length) {}

  private final Supplier<StructType> schema;
  private final Supplier<UnsafeProjection> packer;
  private final ListMultimap<Map<String, String>, Stretch> stretches = ArrayListMultimap.create();
  private @Nullable TemporaryFile disk;

  Spill(Supplier<StructType> schema) {
    this.schema = Suppliers.memoize(schema::get);
    packer = Suppliers.memoize(() -> UnsafeProjection.create(schema.get()));
  }

  Set<Map<String, String>> partitions() {
    return stretches.keySet();
  }

  boolean has(Map<String, String> partition) {
    return stretches.containsKey(partition);
  }

  void add(Map<String, String> partition, List<InternalRow> rows) throws IOException {
    var bytes = new ByteArrayOutputStream();
    var out = new DataOutputStream(bytes);
    for (InternalRow row : rows) {
      byte[] packed = packer.get().apply(row).getBytes();
      // A long, so that each row starts on a word.
      out.writeLong(packed.length);
      out.write(packed);
    }
    if (disk == null) {
      disk = TemporaryFile.create(".rows");
    }
    stretches.put(partition, new Stretch(disk.append(bytes.toByteArray()), bytes.size()));
  }

  void replay(Map<String, String> partition, Sink sink) throws IOException {
    for (Stretch stretch : stretches.get(partition)) {
      byte[] bytes = requireNonNull(disk).read(stretch.start, stretch.length);
      var row = new UnsafeRow(schema.get().size());
      for (var rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
        int length = (int) rest.getLong();
        row.pointTo(bytes, Platform.BYTE_ARRAY_OFFSET + (long) rest.position(), length);
        sink.accept(row);
        rest.position(rest.position() + length);
      }
    }
  }

  @Override
  public void close() {
    stretches.clear();
    IOUtils.closeQuietly(disk);
    disk = null;
  }
}
