package io.kelpline.tables.parquet;

import java.io.IOException;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/** A file for Parquet to write, which knows its size afterwards without asking the store. */
final class NewFile implements OutputFile {
  private final FileSystem fs;
  private final Path path;
  private long size;

  NewFile(FileSystem fs, Path path) {
    this.fs = fs;
    this.path = path;
  }

  /** Known once it is closed. */
  long size() {
    return size;
  }

  @Override
  public PositionOutputStream create(long blockSizeHint) throws IOException {
    return open(/* overwrite= */ false);
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSizeHint) throws IOException {
    return open(/* overwrite= */ true);
  }

  private PositionOutputStream open(boolean overwrite) throws IOException {
    FSDataOutputStream out = fs.create(path, overwrite);
    return new DelegatingPositionOutputStream(out) {
      @Override
      public long getPos() {
        return out.getPos();
      }

      @Override
      public void close() throws IOException {
        size = out.getPos();
        out.close();
      }
    };
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }
}
