package io.kelpline.tables.parquet;

import io.kelpline.core.Background;
import io.kelpline.tables.DataFile;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Finishes a writer's data files. Closing it deletes those that have not been taken. */
final class FinishedFiles implements AutoCloseable {
  private static final int MOST_AT_ONCE = 8;

  private final DataFiles files;
  private final List<DataFile> finished = new ArrayList<>();
  private final Deque<Future<DataFile>> finishing = new ArrayDeque<>();
  private @Nullable ExecutorService helpers;

  FinishedFiles(DataFiles files) {
    this.files = files;
  }

  void add(DataFiles.Open file) throws IOException {
    finished.add(file.finish());
  }

  /** For one of many, since most of a small file's time goes to waiting for the disk or store. */
  void addBeside(DataFiles.Open file) throws IOException {
    if (helpers == null) {
      helpers = Background.newPool(MOST_AT_ONCE);
    }
    finishing.add(helpers.submit(file::finish));
    awaitAllBut(MOST_AT_ONCE);
  }

  private void awaitAllBut(int count) throws IOException {
    while (finishing.size() > count) {
      finished.add(Background.await(finishing.remove()));
    }
  }

  /** The files, durable and now the caller's. */
  List<DataFile> take() throws IOException {
    awaitAllBut(0);
    List<DataFile> taken = List.copyOf(finished);
    finished.clear();
    return taken;
  }

  @Override
  public void close() {
    while (!finishing.isEmpty()) {
      try {
        awaitAllBut(0);
      } catch (IOException | RuntimeException ofNoUse) {
        // That file has been deleted, or upkeep will get it.
      }
    }
    if (helpers != null) {
      helpers.shutdown();
      helpers = null;
    }
    files.discard(finished);
    finished.clear();
  }
}
