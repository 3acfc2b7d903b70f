package io.kelpline.tables.storage;

import static java.util.Objects.requireNonNull;

import io.kelpline.hadoop.SeaweedFileSystem;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.streaming.checkpointing.CheckpointFileManager;

/**
 * Writes a small file so that readers see all of its bytes or none. Without {@code overwrite}, all
 * but one of those who try a path get a {@link FileAlreadyExistsException}.
 */
public final class WholeFiles {
  private static final String CONDITIONAL_CREATE = "fs.option.create.conditional.overwrite";
  private static final Set<String> PUBLISH_AT_CLOSE = Set.of("seaweedfs", "s3a", "s3");

  private WholeFiles() {}

  /** False, with nothing written, on a file system of which that is not known. */
  public static boolean tryWrite(FileSystem fs, Path path, byte[] bytes, boolean overwrite)
      throws IOException {
    if (isLocal(path)) {
      writeLocally(java.nio.file.Path.of(path.toUri().getPath()), bytes, overwrite);
    } else if (overwrite && PUBLISH_AT_CLOSE.contains(fs.getUri().getScheme())) {
      try (OutputStream out = fs.create(path, true)) {
        out.write(bytes);
      }
    } else if (overwrite) {
      return false;
    } else if (fs instanceof SeaweedFileSystem filer) {
      filer.createExclusively(path, bytes);
    } else if (fs.hasPathCapability(path, CONDITIONAL_CREATE)) {
      createConditionally(fs, path, bytes);
    } else {
      return false;
    }
    return true;
  }

  /** On any other file system, this is as safe as Spark's own checkpoints are there. */
  public static void write(FileSystem fs, Path path, byte[] bytes, boolean overwrite)
      throws IOException {
    if (tryWrite(fs, path, bytes, overwrite)) {
      return;
    }
    fs.mkdirs(path.getParent());
    var out =
        CheckpointFileManager.create(path.getParent(), fs.getConf()).createAtomic(path, overwrite);
    try {
      out.write(bytes);
      out.close();
    } catch (IOException e) {
      out.cancel();
      throw e instanceof org.apache.hadoop.fs.FileAlreadyExistsException
          ? new FileAlreadyExistsException(path.toString())
          : e;
    }
  }

  public static boolean isLocal(Path path) {
    return "file".equals(path.toUri().getScheme());
  }

  private static void writeLocally(java.nio.file.Path target, byte[] bytes, boolean overwrite)
      throws IOException {
    java.nio.file.Path draft =
        target.resolveSibling("." + target.getFileName() + "." + UUID.randomUUID() + ".tmp");
    try {
      // With DSYNC, it would wait for the disk after every 8 KB.
      Files.write(draft, bytes, StandardOpenOption.CREATE_NEW);
      DurableLocalFileSystem.sync(draft);
      if (overwrite) {
        // Stock Hadoop keeps a checksum beside each file, which would no longer match.
        Files.deleteIfExists(target.resolveSibling("." + target.getFileName() + ".crc"));
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      } else {
        Files.createLink(target, draft);
      }
    } finally {
      Files.deleteIfExists(draft);
    }
    DurableLocalFileSystem.sync(requireNonNull(target.getParent()));
  }

  private static void createConditionally(FileSystem fs, Path path, byte[] bytes)
      throws IOException {
    FSDataOutputStreamBuilder<?, ?> file = fs.createFile(path);
    file.must(CONDITIONAL_CREATE, true);
    try (OutputStream out = file.build()) {
      out.write(bytes);
    } catch (IOException e) {
      if (fs.exists(path)) {
        throw new FileAlreadyExistsException(path.toString());
      }
      throw e;
    }
  }
}
