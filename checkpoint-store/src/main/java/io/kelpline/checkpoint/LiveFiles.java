package io.kelpline.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The local files that made up the database at one moment.
 *
 * @param descriptor RocksDB's {@code MANIFEST} file, to which it goes on appending
 * @param descriptorBytes its length at that moment
 */
record LiveFiles(List<Path> ssts, Path descriptor, int descriptorBytes) {
  /** The files beside the SST files as they were then, by name. */
  Map<String, byte[]> smallFiles() throws IOException {
    byte[] described = new byte[descriptorBytes];
    try (InputStream in = Files.newInputStream(descriptor)) {
      ByteStreams.readFully(in, described);
    }
    String name = descriptor.getFileName().toString();
    // The CURRENT on disk may name a later descriptor by now.
    return new TreeMap<>(Map.of(name, described, "CURRENT", (name + "\n").getBytes(UTF_8)));
  }
}
