package io.kelpline.hadoop;

import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.filer.FilerEntry;
import io.kelpline.filer.FilerFiles;
import io.kelpline.filer.FilerOptions;
import io.kelpline.filer.Pages;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.ParentNotDirectoryException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * {@code seaweedfs://host:8888/path}, through the filer alone. A file appears when it is closed,
 * whole and with its size. Each {@link FilerOptions filer option} is read from {@code
 * fs.seaweedfs.NAME}.
 */
@SuppressWarnings("NullAway.Init") // Hadoop calls initialize().
public final class SeaweedFileSystem extends FileSystem {
  public static final String SCHEME = "seaweedfs";

  private static final String KEY_PREFIX = "fs." + SCHEME + ".";
  private static final long SPLIT_BYTES = 128 << 20;

  private record Connection(List<String> filers, Map<String, String> options) {}

  // FileContext makes a new instance for each use and never closes one, so they share connections.
  private static final Map<Connection, FilerFiles> CONNECTIONS = new ConcurrentHashMap<>();

  private URI uri;
  private FilerFiles files;
  private Path workingDirectory;

  /** Serves the scheme with this class, unless another was configured for it. */
  public static void register(Configuration conf) {
    registration(conf).forEach(conf::set);
  }

  /** The settings that {@link #register} would give this configuration. */
  public static Map<String, String> registration(Configuration conf) {
    String key = KEY_PREFIX + "impl";
    String chosen = conf.getTrimmed(key, SeaweedFileSystem.class.getName());
    String contextKey = "fs.AbstractFileSystem." + SCHEME + ".impl";
    return chosen.equals(SeaweedFileSystem.class.getName())
        ? Map.of(key, chosen, contextKey, conf.get(contextKey, SeaweedFs.class.getName()))
        : Map.of(key, chosen);
  }

  /** The Hadoop settings that stand for the filer options that are set. They can hold secrets. */
  public static Map<String, String> settings(Options options) {
    Map<String, String> settings = new HashMap<>();
    for (Option<?> option : FilerOptions.ALL) {
      if (options.isSet(option)) {
        settings.put(KEY_PREFIX + option.name(), options.get(Option.text(option.name(), null, "")));
      }
    }
    return settings;
  }

  /** The reverse of {@link #settings}. */
  public static Map<String, String> options(Configuration conf) {
    Map<String, String> values = new HashMap<>();
    for (Option<?> option : FilerOptions.ALL) {
      String key = KEY_PREFIX + option.name();
      // Hadoop would expand a ${...} in a secret.
      String value = option.name().endsWith("Secret") ? conf.getRaw(key) : conf.getTrimmed(key);
      if (value != null) {
        values.put(option.name(), value);
      }
    }
    return values;
  }

  @Override
  public void initialize(URI name, Configuration conf) throws IOException {
    super.initialize(name, conf);
    setConf(conf);
    String address = SCHEME + "://" + Objects.requireNonNullElse(name.getAuthority(), "");

    files =
        CONNECTIONS.computeIfAbsent(
            new Connection(Location.parseSource(address).addresses(), options(conf)),
            key -> new FilerFiles(key.filers(), Options.of(key.options())));
    uri = URI.create(address);
    workingDirectory = new Path(address + "/");
  }

  /** Tries the filer once; a failure names the likely cause. */
  public void check() throws IOException {
    files.check();
  }

  @Override
  public String getScheme() {
    return SCHEME;
  }

  @Override
  public URI getUri() {
    return uri;
  }

  @Override
  protected int getDefaultPort() {
    return 8888;
  }

  @Override
  public Path getWorkingDirectory() {
    return workingDirectory;
  }

  @Override
  public void setWorkingDirectory(Path folder) {
    workingDirectory = makeQualified(folder);
  }

  @Override
  public long getDefaultBlockSize(Path path) {
    return SPLIT_BYTES;
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    return status(require(path));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    FilerEntry top = require(path);
    if (!top.isFolder()) {
      return new FileStatus[] {status(top)};
    }
    return list(top, "").toArray(FileStatus[]::new);
  }

  /** What lies beside a path, from its name on and in order, without listing what comes before. */
  public List<FileStatus> listFrom(Path first) throws IOException {
    FilerEntry folder = require(first.getParent());
    String name = first.getName();
    // The filer lists what follows a name, and a name follows its own beginning.
    List<FileStatus> statuses =
        list(folder, name.substring(0, name.offsetByCodePoints(name.length(), -1)));
    statuses.removeIf(status -> status.getPath().getName().compareTo(name) < 0);
    return statuses;
  }

  private List<FileStatus> list(FilerEntry folder, String afterName) throws IOException {
    statistics.incrementLargeReadOps(1);
    List<FileStatus> statuses = new ArrayList<>();
    Pages pages = files.list(folder.path(), afterName);
    for (FilerEntry entry = pages.next(); entry != null; entry = pages.next()) {
      statuses.add(status(entry));
    }
    return statuses;
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    FilerEntry entry = require(path);
    if (entry.isFolder()) {
      throw new FileNotFoundException(path + " is a directory");
    }
    return new FSDataInputStream(new SeaweedInputStream(files, entry, statistics));
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    if (!requireWritable(path, overwrite)) {
      requireNoFileAbove(path);
    }
    int mode = masked(Objects.requireNonNullElse(permission, FsPermission.getFileDefault()));
    SpooledOutputStream spool =
        new SpooledOutputStream(
            content -> {
              // Again, since the filer would overwrite a file, and put ours inside a folder.
              var unused = requireWritable(path, overwrite);
              statistics.incrementWriteOps(1);
              files.write(absolute(path), mode, content);
            });
    return new FSDataOutputStream(spool, statistics);
  }

  @Override
  public FSDataOutputStream createNonRecursive(
      Path path,
      FsPermission permission,
      EnumSet<CreateFlag> flags,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    var unused = require(makeQualified(path).getParent());
    boolean overwrite = flags.contains(CreateFlag.OVERWRITE);
    return create(path, permission, overwrite, bufferSize, replication, blockSize, progress);
  }

  /** Returns whether a file is there. */
  private boolean requireWritable(Path path, boolean overwrite) throws IOException {
    Optional<FilerEntry> existing = lookup(path);
    if (existing.isPresent() && (existing.get().isFolder() || !overwrite)) {
      throw new FileAlreadyExistsException(path + " already exists");
    }
    return existing.isPresent();
  }

  /**
   * Creates a file whole, with the folders above it. Of all who create one path this way or by
   * {@link #rename}, one wins. After any other exception the file may or may not be there.
   *
   * @throws java.nio.file.FileAlreadyExistsException for the others
   */
  public void createExclusively(Path path, byte[] content) throws IOException {
    statistics.incrementWriteOps(1);
    files.createExclusively(absolute(path), content);
    statistics.incrementBytesWritten(content.length);
  }

  @Override
  public FSDataOutputStream append(Path path, int bufferSize, Progressable progress) {
    throw new UnsupportedOperationException("A seaweedfs:// file is written once: " + path);
  }

  /** As on HDFS, it returns false if the target exists or its folder does not. */
  @Override
  public boolean rename(Path source, Path target) throws IOException {
    String from = require(source).path();
    String to = absolute(target);
    if (from.equals(to)) {
      return true;
    }
    if (lookup(target).filter(FilerEntry::isFolder).isPresent()) {
      to = (to.equals("/") ? "" : to) + from.substring(from.lastIndexOf('/'));
    } else if (lookup(makeQualified(target).getParent()).filter(FilerEntry::isFolder).isEmpty()) {
      return false;
    }
    if (from.equals("/") || to.startsWith(from + "/")) {
      return false;
    }
    try {
      if (!from.equals(to)) {
        statistics.incrementWriteOps(1);
        files.rename(from, to);
      }
      return true;
    } catch (java.nio.file.FileAlreadyExistsException e) {
      return false;
    }
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    Optional<FilerEntry> found = lookup(path);
    if (found.isEmpty()) {
      return false;
    }
    FilerEntry entry = found.get();
    if (entry.isFolder() && !recursive && files.list(entry.path(), "").next() != null) {
      throw new PathIsNotEmptyDirectoryException(path.toString());
    }
    if (entry.path().equals("/")) {
      return false;
    }
    statistics.incrementWriteOps(1);
    if (recursive) {
      files.deleteTree(entry.path());
    } else {
      files.delete(entry.path());
    }
    return true;
  }

  @Override
  public boolean mkdirs(Path path, FsPermission permission) throws IOException {
    Optional<FilerEntry> existing = lookup(path);
    if (existing.isEmpty()) {
      requireNoFileAbove(path);
      statistics.incrementWriteOps(1);
      files.makeFolder(
          absolute(path),
          masked(Objects.requireNonNullElse(permission, FsPermission.getDirDefault())));
    } else if (!existing.get().isFolder()) {
      throw new FileAlreadyExistsException(path + " is a file");
    }
    return true;
  }

  private void requireNoFileAbove(Path path) throws IOException {
    for (Path above = makeQualified(path).getParent(); above != null; above = above.getParent()) {
      Optional<FilerEntry> entry = lookup(above);
      if (entry.isPresent()) {
        if (entry.get().isFolder()) {
          return;
        }
        throw new ParentNotDirectoryException(above + " is a file");
      }
    }
  }

  private int masked(FsPermission permission) {
    return permission.applyUMask(FsPermission.getUMask(getConf())).toShort() & 0777;
  }

  private FilerEntry require(Path path) throws IOException {
    return lookup(path).orElseThrow(() -> new FileNotFoundException(path + " does not exist"));
  }

  private Optional<FilerEntry> lookup(Path path) throws IOException {
    statistics.incrementReadOps(1);
    return files.lookup(absolute(path));
  }

  private String absolute(Path path) {
    String text = makeQualified(path).toUri().getPath();
    return text.length() > 1 ? text.replaceFirst("/\\z", "") : "/";
  }

  private FileStatus status(FilerEntry entry) {
    return new FileStatus(
        entry.isFolder() ? 0 : entry.size(),
        entry.isFolder(),
        1,
        SPLIT_BYTES,
        entry.modifiedAt().toEpochMilli(),
        0,
        new FsPermission((short) entry.permissions()),
        "",
        "",
        new Path(SCHEME, uri.getAuthority(), entry.path()));
  }
}
