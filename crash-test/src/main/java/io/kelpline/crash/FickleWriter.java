package io.kelpline.crash;

import java.io.IOException;
import java.util.Random;

/**
 * Writes files that are soon deleted or broken. Each may give its rows or not, but only whole and
 * once.
 */
record FickleWriter(Zone zone, Writings writings, Report report, Random random) {

  void step() throws InterruptedException {
    WrittenFile file = writings.begin(Kind.PLAIN);
    String name = file.nameIn(random.nextInt(4), 0);
    int rows = random.nextInt(1, 30);
    file.withdraw();
    file.offer(name, rows);
    try {
      zone.put(name, writings.lines().of(file.id(), 0, rows));
      file.acknowledge();
      Thread.sleep(random.nextBoolean() ? random.nextLong(100) : random.nextLong(2_000));
      if (random.nextBoolean()) {
        zone.deleteForCertain(name);
        report.wrote("new file, soon deleted");
      } else {
        zone.put(name, Kind.CUT_GZIP.content(writings.lines(), file.id(), 0));
        report.wrote("new file, soon overwritten with a cut gzip");
      }
    } catch (IOException e) {
      report.note("a request failed for %s: %s".formatted(file, e));
      Thread.sleep(1_000);
    }
  }
}
