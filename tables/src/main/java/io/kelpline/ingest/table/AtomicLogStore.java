package io.kelpline.ingest.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delta.storage.HadoopFileSystemLogStore;
import io.delta.storage.internal.S3LogStoreUtil;
import io.kelpline.core.KelplineException;
import io.kelpline.hadoop.SeaweedFileSystem;
import io.kelpline.tables.storage.WholeFiles;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Writes a commit so that, of all processes that try one version, exactly one succeeds. Delta's own
 * stores check and then rename, or lock within one JVM.
 */
public final class AtomicLogStore extends HadoopFileSystemLogStore {
  public static final List<String> SCHEMES = List.of("file", "seaweedfs", "s3a");

  private static final String S3A = "org.apache.hadoop.fs.s3a.S3AFileSystem";

  public AtomicLogStore(Configuration configuration) {
    super(configuration);
  }

  @Override
  public void write(Path path, Iterator<String> lines, Boolean overwrite, Configuration conf)
      throws IOException {
    var buffer = new ByteArrayOutputStream();
    while (lines.hasNext()) {
      buffer.write(lines.next().getBytes(UTF_8));
      buffer.write('\n');
    }
    writeWhole(path.getFileSystem(conf), path, buffer.toByteArray(), overwrite);
  }

  /** Readers see all of the bytes or no file. */
  public static void writeWhole(FileSystem fs, Path path, byte[] bytes, boolean overwrite)
      throws IOException {
    if (!WholeFiles.tryWrite(fs, path, bytes, overwrite)) {
      throw new KelplineException(
          "%s cannot create a file exclusively, which commits to %s need. Drop the spark.hadoop.* option, or the setting in core-site.xml, that chose or changed it."
              .formatted(fs.getClass().getName(), path.getParent().getParent()));
    }
  }

  /** A log holds days of commits, and only those since its last checkpoint are wanted. */
  @Override
  public Iterator<FileStatus> listFrom(Path first, Configuration conf) throws IOException {
    FileSystem fs = first.getFileSystem(conf);
    if (!first.getParent().getName().equals("_delta_log")) {
      // VACUUM lists the table's other folders this way, and needs all that they hold.
      return super.listFrom(first, conf);
    } else if (WholeFiles.isLocal(first)) {
      return listLocally(fs, first);
    } else if (fs instanceof SeaweedFileSystem filer) {
      return filer.listFrom(first).iterator();
    } else if (fs.getClass().getName().equals(S3A)
        && fs.getConf().getInt("fs.s3a.list.version", 2) != 1) {
      Path qualified = fs.makeQualified(first);
      List<FileStatus> found =
          Arrays.stream(S3LogStoreUtil.s3ListFromArray(fs, qualified, qualified.getParent()))
              .filter(file -> file.getPath().getParent().equals(qualified.getParent()))
              .filter(file -> file.getPath().getName().compareTo(first.getName()) >= 0)
              .sorted(Comparator.comparing(file -> file.getPath().getName()))
              .toList();
      if (!found.isEmpty()) {
        return found.iterator();
      }
    }
    // This also tells an empty log from none.
    return super.listFrom(first, conf);
  }

  private static Iterator<FileStatus> listLocally(FileSystem fs, Path first) throws IOException {
    Path folder = first.getParent();
    String from = first.getName();
    List<FileStatus> found = new ArrayList<>();
    // A listing is in no order, so it can show a commit and miss the one before. All up to the
    // newest of one listing are there throughout the next.
    String newest =
        names(folder)
            .filter(name -> Character.isDigit(name.charAt(0)))
            .max(Comparator.naturalOrder())
            .orElse("");
    for (String name :
        names(folder)
            .filter(n -> n.compareTo(from) >= 0 && n.compareTo(newest) <= 0)
            .sorted()
            .toList()) {
      try {
        found.add(fs.getFileStatus(new Path(folder, name)));
      } catch (FileNotFoundException e) {
        // Cleaned up since the listing.
      }
    }
    return found.iterator();
  }

  private static Stream<String> names(Path folder) throws FileNotFoundException {
    String[] names = new File(folder.toUri().getPath()).list();
    if (names == null) {
      throw new FileNotFoundException(folder + " cannot be listed");
    }
    return Arrays.stream(names);
  }

  @Override
  public Boolean isPartialWriteVisible(Path path, Configuration conf) {
    return WholeFiles.isLocal(path);
  }
}
