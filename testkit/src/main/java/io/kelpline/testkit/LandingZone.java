package io.kelpline.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kelpline.core.store.Location;
import io.kelpline.servers.SeaweedServer;
import io.kelpline.servers.VolumeServer;
import java.nio.file.Path;
import java.util.UUID;

/**
 * A source, from its writers' side. Names are relative to the root, missing folders are made, and a
 * failure is an {@link java.io.UncheckedIOException}.
 */
public interface LandingZone {
  /** A local folder, which is made if need be. */
  static LandingZone folder(Path folder) {
    return new FolderZone(folder);
  }

  /** A fresh folder on the {@link SharedSeaweed}. */
  static LandingZone filer() {
    return filer(SharedSeaweed.get(), "/zones/" + UUID.randomUUID() + "/in");
  }

  /** A folder on a filer, written over plain HTTP. It exists from the first write. */
  static LandingZone filer(SeaweedServer server, String root) {
    return new FilerZone(server.filerAddress(), root, "");
  }

  /** As {@link #filer(SeaweedServer, String)}, with all content on a further volume server. */
  static LandingZone filer(SeaweedServer server, String root, VolumeServer holder) {
    return new FilerZone(server.filerAddress(), root, holder.diskType());
  }

  Location source();

  /** The absolute path of a name in the store. */
  default String path(String name) {
    return source().prefix() + name;
  }

  /** Creates or replaces a file in one step. */
  void put(String name, byte[] content);

  default void put(String name, String content) {
    put(name, content.getBytes(UTF_8));
  }

  /** Adds to the end of a file, which is created if need be. */
  void append(String name, byte[] content);

  default void append(String name, String content) {
    append(name, content.getBytes(UTF_8));
  }

  /** Renames a file or a folder. A file at the target is replaced. */
  void rename(String from, String to);

  /** Deletes a file, or a folder with all in it. */
  void delete(String name);
}
