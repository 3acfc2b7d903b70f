package io.kelpline.simulation.world;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kelpline.simulation.threads.Names;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;

/**
 * What a folder is sure to hold after a power cut, by the rules of POSIX: a file's bytes once it
 * was synced, and a name, or its removal, once its folder was.
 */
final class SyncedState {
  private static final class Node {
    /** Another link to it, so that it can come back; or its own path if it is a folder. */
    final Path kept;

    final boolean isFolder;
    long syncedBytes = -1;

    Node(Path kept, boolean isFolder) {
      this.kept = kept;
      this.isFolder = isFolder;
    }
  }

  private final Path root;
  private final Path keeping;
  private final Map<Object, Node> byInode = new HashMap<>();
  private final Map<Path, SortedMap<Path, Node>> syncedNames = new HashMap<>();
  private int links;

  SyncedState(Path root, Path keeping) {
    this.root = root;
    this.keeping = keeping;
  }

  /** Makes another link to a file, outside the disk. */
  Path keep(Path file) throws IOException {
    return Files.createLink(keeping.resolve(Integer.toString(links++)), file);
  }

  boolean hasName(Path path) {
    Path folder = path.getParent();
    return path.equals(root)
        || (folder != null && syncedNamesIn(folder).containsKey(path) && hasName(folder));
  }

  void sync(Path path) throws IOException {
    if (Files.isDirectory(path)) {
      syncedNames.put(path, namesIn(path));
    } else if (Files.exists(path)) {
      syncBytes(nodeOf(path));
    }
  }

  void syncAll() throws IOException {
    syncAllIn(root);
  }

  private void syncAllIn(Path folder) throws IOException {
    sync(folder);
    for (Node node : syncedNamesIn(folder).values()) {
      if (node.isFolder) {
        syncAllIn(node.kept);
      } else {
        syncBytes(node);
      }
    }
  }

  private static void syncBytes(Node file) throws IOException {
    long size = Files.size(file.kept);
    if (size != file.syncedBytes) {
      file.syncedBytes = size;
      // The kernel's own time for it is the real one.
      Files.setLastModifiedTime(file.kept, FileTime.from(Instant.now()));
    }
  }

  /** Takes back all changes that were not synced, or a random half of them. */
  void loseSome(SplittableRandom random) throws IOException {
    loseIn(root, random.nextBoolean() ? 1 : 0.5, random);
    syncAll();
  }

  private void loseIn(Path folder, double share, SplittableRandom random) throws IOException {
    SortedMap<Path, Node> synced = syncedNamesIn(folder);
    SortedMap<Path, Node> present = namesIn(folder);
    List<Path> names =
        Sets.union(synced.keySet(), present.keySet()).stream()
            .sorted(Comparator.comparing(Path::toString, Names.MIXED_UP))
            .toList();
    for (Path name : names) {
      Node node = present.get(name);
      if (!Objects.equals(node, synced.get(name)) && random.nextDouble() < share) {
        if (node != null) {
          MoreFiles.deleteRecursively(name, RecursiveDeleteOption.ALLOW_INSECURE);
        }
        node = synced.get(name);
        if (node != null) {
          var unused =
              node.isFolder ? Files.createDirectory(name) : Files.createLink(name, node.kept);
        }
      }
      if (node != null && node.isFolder) {
        loseIn(name, share, random);
      } else if (node != null
          && Files.size(name) > node.syncedBytes
          && random.nextDouble() < share) {
        cut(node, random.nextDouble());
      }
    }
  }

  private static void cut(Node file, double keptShare) throws IOException {
    try (var channel = FileChannel.open(file.kept, StandardOpenOption.WRITE)) {
      long safe = Math.max(0, file.syncedBytes);
      channel.truncate(safe + (long) ((channel.size() - safe) * keptShare));
    }
  }

  private SortedMap<Path, Node> syncedNamesIn(Path folder) {
    return requireNonNull(syncedNames.getOrDefault(folder, new TreeMap<>()));
  }

  private SortedMap<Path, Node> namesIn(Path folder) throws IOException {
    SortedMap<Path, Node> names = new TreeMap<>();
    for (Path name : MoreFiles.listFiles(folder)) {
      names.put(name, nodeOf(name));
    }
    return names;
  }

  private Node nodeOf(Path path) throws IOException {
    BasicFileAttributes found = Files.readAttributes(path, BasicFileAttributes.class);
    Object key = found.isDirectory() ? path : found.fileKey();
    Node node = byInode.get(key);
    if (node == null) {
      node = new Node(found.isDirectory() ? path : keep(path), found.isDirectory());
      byInode.put(key, node);
    }
    return node;
  }
}
