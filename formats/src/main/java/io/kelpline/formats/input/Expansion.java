package io.kelpline.formats.input;

import io.kelpline.formats.limit.Limits;
import org.jspecify.annotations.Nullable;

/**
 * How large a file has turned out to be: the longest of its unpacked layers, or the sum of its
 * members. Reading a layer again adds nothing. The limit is on the outermost file.
 */
final class Expansion {
  private final @Nullable Expansion archive;
  private final long packed;
  private long unpacked;
  private long ofMembers;

  Expansion(long packed) {
    this(null, packed);
  }

  private Expansion(@Nullable Expansion archive, long packed) {
    this.archive = archive;
    this.packed = packed;
  }

  Expansion ofMember() {
    return new Expansion(this, packed);
  }

  /** Layers may be unpacked on different threads. */
  synchronized void reach(long length, Limits limits) {
    long growth = length - unpacked;
    if (growth > 0) {
      unpacked = length;
      limits.checkExpansion(packed, unpacked);
      if (archive != null) {
        archive.addOfMember(growth, limits);
      }
    }
  }

  private synchronized void addOfMember(long growth, Limits limits) {
    ofMembers += growth;
    reach(ofMembers, limits);
  }
}
