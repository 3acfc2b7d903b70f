package io.kelpline.simulation.agent;

import com.google.common.collect.Lists;
import com.google.common.reflect.Reflection;
import io.kelpline.core.store.FileStore;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.simulation.threads.ClockCalls;
import io.kelpline.simulation.threads.Names;
import io.kelpline.simulation.threads.Replaces;
import io.kelpline.simulation.world.SimulatedProcess;
import java.io.IOException;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** What the product would otherwise take from the network, the CPU or a native thread. */
public final class ProductCalls {
  private static final double COMPACTIONS_FOR_EACH_FLUSH = 0.2;

  private ProductCalls() {}

  /** That of whichever run calls it, since the product keeps stores in static maps. */
  @Replaces(PipelineSpec.class)
  public static FileStore openStore(PipelineSpec spec) {
    return Reflection.newProxy(
        FileStore.class,
        (proxy, method, arguments) -> {
          try {
            return method.invoke(SimulatedProcess.current().world().store(), arguments);
          } catch (InvocationTargetException e) {
            throw e.getTargetException();
          }
        });
  }

  /** In an order that is mixed up, and does not depend on the real file system. */
  @Replaces(Files.class)
  public static DirectoryStream<Path> newDirectoryStream(Path folder) throws IOException {
    List<Path> files;
    try (DirectoryStream<Path> real = Files.newDirectoryStream(folder)) {
      files = Lists.newArrayList(real);
    }
    files.sort(Comparator.comparing(file -> String.valueOf(file.getFileName()), Names.MIXED_UP));
    return new DirectoryStream<>() {
      @Override
      public Iterator<Path> iterator() {
        return files.iterator();
      }

      @Override
      public void close() {}
    };
  }

  @Replaces(ThreadMXBean.class)
  public static long getThreadCpuTime(ThreadMXBean threads, long id) {
    return 0;
  }

  /** RocksDB's own threads would race with a snapshot, so it compacts in {@link #flush}. */
  @Replaces(ColumnFamilyOptions.class)
  public static ColumnFamilyOptions setDisableAutoCompactions(
      ColumnFamilyOptions options, boolean wanted) {
    return options.setDisableAutoCompactions(true);
  }

  @Replaces(RocksDB.class)
  public static void flush(RocksDB db, FlushOptions options, List<ColumnFamilyHandle> families)
      throws RocksDBException {
    db.flush(options, families);
    for (ColumnFamilyHandle family : families) {
      if (ClockCalls.random() < COMPACTIONS_FOR_EACH_FLUSH) {
        db.compactRange(family);
      }
    }
  }
}
