package io.kelpline.simulation.model;

import io.kelpline.checkpoint.Cause;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.engine.identity.RecordRules;
import io.kelpline.engine.operate.Request;
import io.kelpline.simulation.product.Cluster;
import io.kelpline.simulation.world.World;
import java.util.List;
import java.util.Optional;

/** Begins stories, and plays the operator who watches the failed files. */
public final class Director {
  private static final long MILLIS_BETWEEN_LOOKS_AT_FAILED_FILES = 5_000;

  private final World world;
  private final Cluster cluster;
  private final Judge judge;
  private final Rows format;
  private final List<Script> deck;
  private int blamedFiles;

  public Director(World world, Cluster cluster, Judge judge, Mode mode, Rows format) {
    this.world = world;
    this.cluster = cluster;
    this.judge = judge;
    this.format = format;
    deck = Script.deckFor(mode);
    // An empty SOURCE may be an unmounted volume, and so removes no rows.
    begin(mode == Mode.KEYS ? Script.CHANGE_FILES : Script.BURST);
  }

  public void beginStory() {
    begin(deck.get(world.random().nextInt(deck.size())));
  }

  private void begin(Script script) {
    world.start("story", new Story(world, cluster, judge, format, script)::play);
  }

  /** Kelpline fails a file whose reading has crashed three times, which faults can do by chance. */
  public void retryBlamedFiles() throws InterruptedException {
    while (true) {
      Thread.sleep(MILLIS_BETWEEN_LOOKS_AT_FAILED_FILES);
      Optional<FileRecord> blamed =
          cluster.askLedger(
              ledger ->
                  ledger.awaitingRetry(1_000).stream()
                      .filter(record -> RecordRules.hasCause(record, Cause.EXHAUSTED_RESOURCES))
                      .findFirst());
      if (blamed.isPresent()) {
        blamedFiles++;
        cluster.command(Orders.about(Request.Kind.RETRY, blamed.get().path()));
      }
    }
  }

  public int blamedFiles() {
    return blamedFiles;
  }
}
