package io.kelpline.tables.iceberg;

import io.kelpline.core.KelplineException;
import io.kelpline.tables.storage.IoCount;
import io.kelpline.tables.storage.WholeFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.jspecify.annotations.Nullable;

/** Manifests and their lists, for a driver: each is written with one request, and counted. */
final class MetadataFiles implements FileIO {

  private record Written(String location, InputFile content) {}

  private final transient Configuration hadoop;
  private final transient Consumer<IoCount> io;
  // The next commit starts by reading it.
  private transient volatile @Nullable Written lastList;
  private transient volatile boolean isKnownExclusive;

  MetadataFiles(Configuration hadoop, Consumer<IoCount> io) {
    this.hadoop = hadoop;
    this.io = io;
  }

  Configuration hadoop() {
    return hadoop;
  }

  FileSystem fileSystem(Path path) throws IOException {
    return path.getFileSystem(hadoop);
  }

  @Override
  public InputFile newInputFile(String location) {
    Written last = lastList;
    return last != null && last.location.equals(location)
        ? last.content
        : HadoopInputFile.fromLocation(location, hadoop);
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return HadoopInputFile.fromLocation(location, length, hadoop);
  }

  @Override
  public void deleteFile(String location) {
    try {
      delete(new Path(location));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void delete(Path path) throws IOException {
    fileSystem(path).delete(path, false);
  }

  /** All but one of those who try a path get a {@link FileAlreadyExistsException}. */
  void createExclusively(Path path, byte[] bytes) throws IOException {
    writeWhole(path, bytes, /* overwrite= */ false);
  }

  /** Readers see all of the bytes or none. */
  void writeWhole(Path path, byte[] bytes, boolean overwrite) throws IOException {
    FileSystem fs = fileSystem(path);
    if (WholeFiles.isLocal(path)) {
      fs.mkdirs(path.getParent());
    }
    if (!WholeFiles.tryWrite(fs, path, bytes, overwrite)) {
      throw new NotExclusiveException(path);
    }
    io.accept(IoCount.written(bytes.length));
  }

  /** Some stores take a conditional write, and ignore the condition. */
  void requireExclusive(TableMetadata table) throws IOException {
    if (!isKnownExclusive) {
      probe(new Path(new OwnFiles(table).note("probe")));
      isKnownExclusive = true;
    }
  }

  private void probe(Path probe) throws IOException {
    if (WholeFiles.isLocal(probe)) {
      return;
    }
    try {
      createExclusively(probe, new byte[1]);
      createExclusively(probe, new byte[1]);
    } catch (FileAlreadyExistsException asItShouldBe) {
      return;
    }
    throw new NotExclusiveException(probe);
  }

  /** Two drivers could both win a commit there. */
  static final class NotExclusiveException extends KelplineException {
    private NotExclusiveException(Path path) {
      super(
          "The store at %s cannot create a file exclusively (If-None-Match), so a second driver could not be fenced off. Choose a store that can."
              .formatted(path.getParent()));
    }
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new OutputFile() {
      @Override
      public PositionOutputStream create() {
        return new Buffer(location);
      }

      @Override
      public PositionOutputStream createOrOverwrite() {
        return new Buffer(location);
      }

      @Override
      public String location() {
        return location;
      }

      @Override
      public InputFile toInputFile() {
        return newInputFile(location);
      }
    };
  }

  private final class Buffer extends PositionOutputStream {

    private final String location;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private boolean closed;

    Buffer(String location) {
      this.location = location;
    }

    @Override
    public long getPos() {
      return bytes.size();
    }

    @Override
    public void write(int value) {
      bytes.write(value);
    }

    @Override
    public void write(byte[] more, int from, int length) {
      bytes.write(more, from, length);
    }

    @Override
    public void close() throws IOException {
      if (closed) {
        return;
      }
      closed = true;
      var path = new Path(location);
      // The name is new, and overwriting saves a store from checking.
      try (OutputStream out = fileSystem(path).create(path, /* overwrite= */ true)) {
        bytes.writeTo(out);
      }
      io.accept(IoCount.written(bytes.size()));
      if (path.getName().startsWith("snap-")) {
        lastList = new Written(location, new InMemoryInputFile(location, bytes.toByteArray()));
      }
    }
  }
}
