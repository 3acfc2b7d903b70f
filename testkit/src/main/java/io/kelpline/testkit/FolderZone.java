package io.kelpline.testkit;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kelpline.core.Outages;
import io.kelpline.core.store.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** A local landing zone. A put goes through a hidden name, as a careful writer's does. */
final class FolderZone implements LandingZone {
  private final Location source;

  FolderZone(Path folder) {
    run(() -> Files.createDirectories(folder));
    this.source = Location.parseSource(folder.toString());
  }

  @Override
  public Location source() {
    return source;
  }

  @Override
  public void put(String name, byte[] content) {
    run(
        () -> {
          Path target = prepare(name);
          Path staged = target.resolveSibling("." + UUID.randomUUID() + ".tmp");
          Files.move(Files.write(staged, content), target, ATOMIC_MOVE);
        });
  }

  @Override
  public void append(String name, byte[] content) {
    run(() -> Files.write(prepare(name), content, CREATE, APPEND));
  }

  @Override
  public void rename(String from, String to) {
    run(() -> Files.move(Path.of(path(from)), prepare(to), ATOMIC_MOVE));
  }

  @Override
  public void delete(String name) {
    run(
        () ->
            MoreFiles.deleteRecursively(Path.of(path(name)), RecursiveDeleteOption.ALLOW_INSECURE));
  }

  private Path prepare(String name) throws IOException {
    Path file = Path.of(path(name));
    MoreFiles.createParentDirectories(file);
    return file;
  }

  private static void run(Outages.Action action) {
    try {
      action.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
