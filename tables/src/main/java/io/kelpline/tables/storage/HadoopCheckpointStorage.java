package io.kelpline.tables.storage;

import io.kelpline.checkpoint.CheckpointStorage;
import io.kelpline.core.store.Location;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** A checkpoint on any file system but the local one. */
final class HadoopCheckpointStorage implements CheckpointStorage {
  private final Location root;
  private final Configuration hadoop;

  HadoopCheckpointStorage(Location root, Configuration hadoop) {
    this.root = root;
    this.hadoop = hadoop;
  }

  @Override
  public void write(String name, byte[] bytes) throws IOException {
    WholeFiles.write(fileSystem(), path(name), bytes, /* overwrite= */ true);
  }

  @Override
  public byte[] read(String name) throws IOException {
    try (InputStream in = fileSystem().open(path(name))) {
      return in.readAllBytes();
    }
  }

  @Override
  public void upload(java.nio.file.Path from, String name) throws IOException {
    try (OutputStream out = fileSystem().create(path(name), true)) {
      Files.copy(from, out);
    }
  }

  @Override
  public void download(String name, java.nio.file.Path to) throws IOException {
    try (InputStream in = fileSystem().open(path(name))) {
      Files.copy(in, to);
    }
  }

  @Override
  public List<Item> list(String folder) throws IOException {
    try {
      return Arrays.stream(fileSystem().listStatus(path(folder)))
          .filter(FileStatus::isFile)
          .map(
              file ->
                  new Item(
                      folder + "/" + file.getPath().getName(),
                      file.getLen(),
                      Instant.ofEpochMilli(file.getModificationTime())))
          .toList();
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  @Override
  public void delete(String name) throws IOException {
    fileSystem().delete(path(name), false);
  }

  private Path path(String name) {
    return HadoopSettings.path(root.child(name));
  }

  private FileSystem fileSystem() throws IOException {
    return HadoopSettings.path(root).getFileSystem(hadoop);
  }
}
