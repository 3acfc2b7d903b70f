package io.kelpline.crash;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** A writer's own record of one file, through all its names and sizes. */
final class WrittenFile {
  private final int id;
  private final Kind kind;
  private final Instant begunAt = Instant.now();
  private final List<Integer> wholeSizes = new ArrayList<>(List.of(0));
  private final List<String> names = new ArrayList<>();
  private int acknowledged;
  private boolean inDoubt;
  private volatile boolean withdrawn;

  WrittenFile(int id, Kind kind) {
    this.id = id;
    this.kind = kind;
  }

  /** The file that a path belongs or belonged to. */
  static int idOf(String path) {
    int start = path.lastIndexOf('/') + 1;
    return Integer.parseInt(path.substring(start, path.indexOf('-', start)));
  }

  String nameIn(int folder, int serial) {
    return "part%d/%d-%d%s".formatted(folder, id, serial, kind.extension());
  }

  Kind kind() {
    return kind;
  }

  Instant begunAt() {
    return begunAt;
  }

  int id() {
    return id;
  }

  /** Before a request that would leave the file so. It is in doubt until {@link #acknowledge}. */
  synchronized void offer(String name, int rows) {
    wholeSizes.add(rows);
    names.remove(name);
    names.add(name);
    inDoubt = true;
  }

  synchronized void acknowledge() {
    acknowledged = offeredRows();
    names.subList(0, names.size() - 1).clear();
    inDoubt = false;
  }

  /** Its writer means to take it away again. */
  void withdraw() {
    withdrawn = true;
  }

  boolean isWithdrawn() {
    return withdrawn;
  }

  synchronized boolean isInDoubt() {
    return inDoubt;
  }

  synchronized int acknowledgedRows() {
    return acknowledged;
  }

  synchronized int offeredRows() {
    return wholeSizes.get(wholeSizes.size() - 1);
  }

  synchronized boolean wasWholeAt(int rows) {
    return wholeSizes.contains(rows);
  }

  /** How many rows it had when it first had this one. */
  synchronized int smallestSizeWith(int row) {
    return wholeSizes.stream().filter(size -> size > row).min(Integer::compare).orElse(0);
  }

  /** Where it may be: at one name, unless a rename is in doubt. */
  synchronized List<String> names() {
    return List.copyOf(names);
  }

  @Override
  public synchronized String toString() {
    return "file %d %s with %s rows".formatted(id, names, wholeSizes);
  }
}
