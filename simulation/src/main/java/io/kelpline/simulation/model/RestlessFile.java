package io.kelpline.simulation.model;

import io.kelpline.core.store.StoredFile;
import java.util.Arrays;
import java.util.List;

/** A file whose writer keeps coming back to it, without waiting for Kelpline. */
final class RestlessFile {
  private final Story story;
  private String path;
  private List<Long> rows;

  // Since Kelpline was last known to have the file. With both, nothing tells it from a copy.
  private boolean renamed;
  private boolean hasLostIdentity;

  private RestlessFile(Story story) throws InterruptedException {
    this.story = story;
    path = story.newPath();
    rows = story.newRows(3, 20);
    story.table().then(rows);
    if (story.isOnS3() || story.flip()) {
      story.upload(path, story.format.file(rows));
    } else {
      write(story.format.file(rows));
    }
  }

  static void play(Story story) throws InterruptedException {
    var file = new RestlessFile(story);
    for (int left = story.between(0, 6); left > 0; left--) {
      story.pause();
      file.change();
    }
    if (story.between(1, 4) == 1) {
      story.pause();
      story.table().thenAnyStageSoFar();
      story.allowFragmentToStay();
      file.delete();
    }
  }

  /** With onChange=replace and onDelete=remove, the table ends up with just what the file has. */
  static void playMirrored(Story story) throws InterruptedException {
    var file = new RestlessFile(story);
    story.table().meanwhileAnything();
    for (int left = story.between(0, 8); left > 0; left--) {
      story.pause();
      if (story.between(1, 3) == 1) {
        file.overwrite();
      } else {
        file.change();
      }
    }
    if (story.between(1, 3) == 1) {
      story.pause();
      story.table().then(List.of());
      file.delete();
    }
    // Late notices could still change it.
    story.awaitCalm();
  }

  private void change() throws InterruptedException {
    if (story.isOnS3()) {
      sendAgain();
      return;
    }
    int change = story.between(1, 6);
    if (change != 4 && !story.filer.stat(path).orElseThrow().hasOwnOrigin()) {
      // All that a rename leaves of an inline file is its bytes and its time.
      loseIdentity();
    }
    switch (change) {
      case 1, 2 -> grow();
      case 3 -> growAndPauseInARow();
      case 4 -> rename();
      case 5 -> sendAgain();
      default -> story.filer.touch(path);
    }
  }

  private void grow() {
    List<Long> more = story.newRows(1, 6);
    expect(RowLists.both(rows, more));
    write(story.format.lines(more));
  }

  private void growAndPauseInARow() throws InterruptedException {
    List<Long> more = story.newRows(1, 1);
    byte[] line = story.format.lines(more);
    int cut = story.between(1, line.length - 2);
    story.allowFragment();
    write(Arrays.copyOf(line, cut));
    story.pause();
    expect(RowLists.both(rows, more));
    write(Arrays.copyOfRange(line, cut, line.length));
  }

  private void write(byte[] bytes) {
    story.note("appends to " + path);
    story.filer.append(path, bytes);
  }

  private void rename() throws InterruptedException {
    if (hasLostIdentity) {
      awaitKelpline();
    }
    renamed = true;
    String target = story.newPath();
    story.note("renames " + path + " to " + target);
    story.filer.rename(path, target);
    path = target;
  }

  private void sendAgain() throws InterruptedException {
    loseIdentity();
    story.upload(path, story.format.file(rows));
  }

  private void loseIdentity() throws InterruptedException {
    if (renamed) {
      awaitKelpline();
    }
    hasLostIdentity = true;
  }

  private void overwrite() throws InterruptedException {
    expect(story.newRows(3, 20));
    sendAgain();
  }

  private void awaitKelpline() throws InterruptedException {
    StoredFile file = story.filer.stat(path).orElseThrow();
    story.awaitRecord(
        path,
        "loaded as it is now",
        record ->
            record.content() != null
                && record.version().equals(file.version())
                && record.origin().equals(file.lastingOrigin()));
    renamed = false;
    hasLostIdentity = false;
  }

  private void delete() {
    story.note("deletes " + path);
    story.filer.delete(path);
  }

  private void expect(List<Long> now) {
    rows = now;
    story.table().then(now);
  }
}
