package io.kelpline.simulation.model;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.Status;
import io.kelpline.engine.operate.Request;
import io.kelpline.simulation.world.Filer;
import java.time.Instant;
import java.util.List;

/** Scripts in which an operator changes what has been loaded. */
final class Orders {
  private Orders() {}

  /** The same bytes stay out if they are sent again, and come back with a retry. */
  static void unload(Story story) throws InterruptedException {
    String path = story.newPath();
    List<Long> rows = story.newRows(3, 20);
    FileRecord loaded = load(story, path, rows);
    story.table().then(List.of());
    story.command(about(Request.Kind.UNLOAD, path).upTo(loaded.times().committedAt()));
    story.awaitRows();
    if (story.flip()) {
      story.upload(path, story.format.file(rows));
    } else {
      story.table().then(rows);
      story.command(about(Request.Kind.RETRY, path));
    }
  }

  static void reload(Story story) throws InterruptedException {
    String path = story.newPath();
    var unused = load(story, path, story.newRows(3, 20));
    story.command(about(Request.Kind.RELOAD, path));
  }

  /** It rewrites every data file, and no row may change. */
  static void retype(Story story) throws InterruptedException {
    List<Long> rows = story.newRows(3, 20);
    story.table().then(rows);
    story.upload(story.newPath(), story.format.file(rows));
    story.awaitRows();
    story.command(Request.retype(story.flip() ? "n STRING" : "n BIGINT"));
  }

  private static FileRecord load(Story story, String path, List<Long> rows)
      throws InterruptedException {
    story.table().then(rows);
    story.upload(path, story.format.file(rows));
    story.awaitRows();
    return story.awaitStatus(path, Status.LOADED);
  }

  static Request about(Request.Kind kind, String path) {
    return Request.of(kind, Filer.SOURCE.relative(path), Instant.EPOCH);
  }
}
