package io.kelpline.formats.input;

import io.kelpline.formats.FileBytes;
import java.time.Instant;

/** Another way to a file's bytes, under the file's own name and time. */
public abstract class FileView implements FileBytes {
  final FileBytes file;

  FileView(FileBytes file) {
    this.file = file;
  }

  @Override
  public final String path() {
    return file.path();
  }

  @Override
  public final String relativePath() {
    return file.relativePath();
  }

  @Override
  public final Instant modifiedAt() {
    return file.modifiedAt();
  }
}
