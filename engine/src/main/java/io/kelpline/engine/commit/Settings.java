package io.kelpline.engine.commit;

import io.kelpline.checkpoint.LedgerView;
import java.time.Instant;

/** The keys of what the ledger keeps beside files. Stored, so they must never change. */
public final class Settings {
  /** The format that the first batch chose. */
  public static final String FORMAT = "format";

  /** {@link #PENDING} from a table's start until the commit that gives it its first rows. */
  public static final String FIRST_BATCH = "firstBatch";

  /** How far the topic has been processed. */
  public static final String TOPIC_POSITION = "topicPosition";

  /** When the pipeline first started, until the files from before then have been left out. */
  public static final String BASELINE = "baseline";

  /** The folder that an unfinished scan had reached. */
  public static final String SCAN_POSITION = "scanPosition";

  /** Set on a ledger that was rebuilt from the table: {@link #PENDING} until that is done. */
  public static final String REBUILT = "rebuilt";

  /** When that was done. */
  public static final String REBUILT_AT = "rebuiltAt";

  /** The last table version whose files were {@code cleanSource}'s to remove. */
  public static final String CLEANED_THROUGH = "cleanedThrough";

  /** The files of deleted keys that count. */
  public static final String DELETED_KEYS = "deletedKeys";

  public static final String PENDING = "pending";
  public static final String DONE = "done";

  private Settings() {}

  /** Brings {@link #CLEANED_THROUGH} up to date at a start, and gives it. */
  public static long noteCleaning(Committer committer, boolean cleansSource) {
    long stored = committer.ledger().setting(CLEANED_THROUGH).map(Long::parseLong).orElse(-1L);
    long through =
        cleansSource ? Long.MAX_VALUE : Math.min(stored, committer.table().current().number());
    if (through != stored) {
      committer.note(CLEANED_THROUGH, Long.toString(through));
    }
    return through;
  }

  /** {@link Instant#MIN} if the ledger never was. */
  public static Instant rebuiltAt(LedgerView ledger) {
    return ledger.setting(REBUILT_AT).map(Instant::parse).orElse(Instant.MIN);
  }

  /** Set for a folder that has had a {@code _SUCCESS}. */
  public static String jobFolder(String folder) {
    return "job:" + folder;
  }

  /** Whether no file has given rows yet, so that the next may choose the columns. */
  public static boolean awaitsFirstBatch(LedgerView ledger) {
    return ledger.setting(FIRST_BATCH).filter(PENDING::equals).isPresent();
  }
}
