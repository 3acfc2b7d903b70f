package io.kelpline.simulation.model;

import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import io.kelpline.checkpoint.Status;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/** Scripts of new files. */
final class Arrivals {
  // Just too much for the lanes of small files.
  private static final int LARGE_BYTES = 4_200_000;

  private Arrivals() {}

  static void burst(Story story) throws InterruptedException {
    List<List<Long>> files = RowLists.newFiles(story, story.between(3, 7));
    story.table().thenOneOf(RowLists.anyOf(files));
    story.table().then(RowLists.all(files));
    for (List<Long> rows : files) {
      story.upload(story.newPath(), story.format.file(rows));
    }
  }

  static void largeFile(Story story) throws InterruptedException {
    List<Long> first = story.newRows(5, 20);
    List<Long> last = story.newRows(5, 20);
    byte[] blankLines = new byte[LARGE_BYTES];
    Arrays.fill(blankLines, (byte) ' ');
    for (int end = 0; end < blankLines.length; end += 1000) {
      blankLines[blankLines.length - 1 - end] = '\n';
    }
    story.table().then(RowLists.both(first, last));
    story.upload(
        story.newPath(),
        Bytes.concat(story.format.file(first), blankLines, story.format.lines(last)));
  }

  /** A gzip that is cut off fails, stays where it is, and loads when it is sent whole. */
  static void badFile(Story story) throws IOException, InterruptedException {
    List<Long> rows = story.newRows(40, 80);
    var packed = new ByteArrayOutputStream();
    try (var gzip = new GZIPOutputStream(packed)) {
      gzip.write(story.format.file(rows));
    }
    String path = story.newPath() + ".gz";
    story.upload(path, Arrays.copyOf(packed.toByteArray(), packed.size() * 3 / 4));
    story.awaitStatus(path, Status.FAILED);
    story.pause();
    story.await(path + " to be there still", () -> story.filer.stat(path).isPresent());
    if (story.flip()) {
      story.table().then(rows);
      story.upload(path, packed.toByteArray());
    }
  }

  /** Then a value for which the column must be widened, which rewrites the table. */
  static void newColumn(Story story) throws InterruptedException {
    List<List<Long>> files = RowLists.newFiles(story, 2);
    String column = "c" + story.number();
    story.table().thenOneOf(RowLists.anyOf(files));
    story.table().then(RowLists.all(files));
    story.upload(story.newPath(), story.format.fileWith(files.get(0), column, "1"));
    story.pause();
    story.upload(story.newPath(), story.format.fileWith(files.get(1), column, "1.5"));
  }

  /** It leaves the source, and a name that is free may be used again. */
  static void cleanedFile(Story story) throws InterruptedException {
    String path = story.newPath();
    List<Long> all = List.of();
    for (int left = story.between(1, 3); left > 0; left--) {
      List<Long> rows = story.newRows(3, 20);
      all = RowLists.both(all, rows);
      story.table().then(all);
      story.upload(path, story.format.file(rows));
      story.await(path + " to be cleaned away", () -> story.filer.stat(path).isEmpty());
      story.pause();
    }
  }

  /** They compete for the same keys, and the later file does not always have the later rows. */
  static void changeFiles(Story story) throws InterruptedException {
    List<List<Long>> files = new ArrayList<>(RowLists.newFiles(story, story.between(2, 5)));
    story.table().thenOneOf(Lists.transform(RowLists.anyOf(files), Rows::winners));
    List<String> paths = new ArrayList<>();
    for (List<Long> rows : story.shuffled(files)) {
      String path = story.newPath();
      paths.add(path);
      story.upload(path, story.format.file(story.shuffled(rows)));
      story.pause();
    }
    story.table().then(Rows.winners(RowLists.all(files)));
    for (String path : paths) {
      story.awaitStatus(path, Status.LOADED);
    }
  }
}
