package io.kelpline.tables.parquet;

import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.Zstd;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.kelpline.core.TemporaryFile;
import java.io.IOException;
import java.util.Set;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Bytes that wait by partition in a private temporary file. */
public final class Spill<P> implements AutoCloseable {
  // They are read once, and soon.
  private static final int QUICK_LEVEL = -3;

  /** Takes bytes as they were added. */
  public interface Sink {
    void accept(byte[] bytes) throws IOException;
  }

  private record Stretch(long start, int packedLength, int length) {}

  private final ListMultimap<P, Stretch> stretches = ArrayListMultimap.create();
  private @Nullable TemporaryFile disk;

  Set<P> partitions() {
    return stretches.keySet();
  }

  public void add(P partition, byte[] bytes) throws IOException {
    if (disk == null) {
      disk = TemporaryFile.create(".rows");
    }
    byte[] compressed = Zstd.compress(bytes, QUICK_LEVEL);
    stretches.put(partition, new Stretch(disk.append(compressed), compressed.length, bytes.length));
  }

  public void replay(P partition, Sink sink) throws IOException {
    for (Stretch stretch : stretches.get(partition)) {
      byte[] compressed = requireNonNull(disk).read(stretch.start, stretch.packedLength);
      sink.accept(Zstd.decompress(compressed, stretch.length));
    }
  }

  @Override
  public void close() {
    stretches.clear();
    IOUtils.closeQuietly(disk);
    disk = null;
  }
}
