package io.kelpline.crash;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntPredicate;

/**
 * Writes files, and may come back to recent ones. A file whose request fails is never touched
 * again.
 */
final class Writer {
  private static final int RECENT_FILES = 40;

  private final Zone zone;
  private final Writings writings;
  private final boolean comesBack;
  private final IntPredicate isLoaded;
  private final Report report;
  private final Random random;
  private final List<WrittenFile> recent = new ArrayList<>();
  private int renames;

  Writer(
      Zone zone,
      Writings writings,
      boolean comesBack,
      IntPredicate isLoaded,
      Report report,
      Random random) {
    this.zone = zone;
    this.writings = writings;
    this.comesBack = comesBack;
    this.isLoaded = isLoaded;
    this.report = report;
    this.random = random;
  }

  /** Makes one change, and pauses. */
  void step() throws InterruptedException {
    Optional<WrittenFile> earlier = pickRecent();
    WrittenFile file = earlier.orElseGet(() -> writings.begin(Kind.PLAIN));
    try {
      report.wrote(earlier.isEmpty() ? create(file) : revisit(file));
      file.acknowledge();
      recent.add(file);
      if (recent.size() > RECENT_FILES) {
        recent.remove(0);
      }
    } catch (IOException e) {
      report.note("a request failed for %s: %s".formatted(file, e));
      Thread.sleep(1_000);
    }
    Thread.sleep(random.nextLong(700));
  }

  /** None whose filer is down while another serves: waiting for it would stop the load. */
  private Optional<WrittenFile> pickRecent() {
    if (!comesBack || recent.isEmpty() || random.nextBoolean()) {
      return Optional.empty();
    }
    int picked = random.nextInt(recent.size());
    return zone.of(recent.get(picked).id()).isPassedOver()
        ? Optional.empty()
        : Optional.of(recent.remove(picked));
  }

  private String create(WrittenFile file) throws IOException, InterruptedException {
    // The largest span several chunks, and are streamed instead of being read into memory.
    int rows =
        file.id() % 250 == 10
            ? random.nextInt(90_000, 150_000)
            : file.id() % 25 == 5 ? random.nextInt(1_000, 10_000) : random.nextInt(1, 30);
    return "new file" + upload(file, freshName(file), rows);
  }

  private String revisit(WrittenFile file) throws IOException, InterruptedException {
    String name = file.names().get(0);
    int rows = file.acknowledgedRows();
    if (random.nextInt(3) == 0) {
      int grown = rows + random.nextInt(1, 10);
      file.offer(name, grown);
      zone.of(file.id()).append(name, writings.lines().of(file.id(), rows, grown));
      return "growth by whole lines";
    }
    // No file gets both: new chunks under a new name are a copy, which is a new file by contract.
    if (file.id() % 2 == 0) {
      return "the same bytes again" + upload(file, name, rows);
    }
    boolean loaded = isLoaded.test(file.id());
    renames++;
    String target = freshName(file);
    file.offer(target, rows);
    zone.of(file.id()).rename(name, target);
    return loaded ? "rename of a loaded file" : "rename of a file not yet seen in the table";
  }

  private String upload(WrittenFile file, String name, int rows)
      throws IOException, InterruptedException {
    byte[] content = writings.lines().of(file.id(), 0, rows);
    if (random.nextInt(3) > 0) {
      file.offer(name, rows);
      zone.of(file.id()).put(name, content);
      return "";
    }
    String staging = random.nextBoolean() ? name + ".tmp" : "_staging/" + name;
    zone.of(file.id()).put(staging, content);
    file.offer(name, rows);
    zone.of(file.id()).rename(staging, name);
    return ", staged and renamed";
  }

  private String freshName(WrittenFile file) {
    return file.nameIn(random.nextInt(4), renames);
  }
}
