package io.kelpline.tables.storage;

import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.checkpoint.LocalCheckpointStorage;
import io.kelpline.core.metrics.Metrics;
import io.kelpline.core.store.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;

/** A checkpoint's storage, wherever it is, with its reads and writes counted. */
public final class CountedStorage implements CheckpointStorage {
  private final CheckpointStorage storage;
  private final IoCounters io;

  public CountedStorage(Location checkpoint, Configuration hadoop, Metrics metrics) {
    storage =
        checkpoint.isLocal()
            ? new LocalCheckpointStorage(Path.of(checkpoint.path()))
            : new HadoopCheckpointStorage(checkpoint, hadoop);
    io = new IoCounters(metrics, checkpoint.scheme(), IoCounters.Purpose.CHECKPOINT);
  }

  public IoCounters io() {
    return io;
  }

  @Override
  public void write(String name, byte[] bytes) throws IOException {
    storage.write(name, bytes);
    io.add(IoCount.written(bytes.length));
  }

  @Override
  public byte[] read(String name) throws IOException {
    byte[] bytes = storage.read(name);
    io.add(IoCount.read(bytes.length));
    return bytes;
  }

  @Override
  public void upload(Path from, String name) throws IOException {
    storage.upload(from, name);
    io.add(IoCount.written(Files.size(from)));
  }

  @Override
  public void download(String name, Path to) throws IOException {
    storage.download(name, to);
    io.add(IoCount.read(Files.size(to)));
  }

  @Override
  public List<Item> list(String folder) throws IOException {
    return storage.list(folder);
  }

  @Override
  public void delete(String name) throws IOException {
    storage.delete(name);
  }
}
