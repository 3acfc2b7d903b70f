package io.kelpline.crash;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Every file that any writer has begun. */
final class Writings {
  private final List<WrittenFile> files = new ArrayList<>();

  synchronized WrittenFile begin(Kind kind) {
    var file = new WrittenFile(files.size(), kind);
    files.add(file);
    return file;
  }

  synchronized Optional<WrittenFile> find(int id) {
    return id < files.size() ? Optional.of(files.get(id)) : Optional.empty();
  }

  synchronized List<WrittenFile> all() {
    return List.copyOf(files);
  }
}
