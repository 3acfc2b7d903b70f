package io.kelpline.engine.commit;

import io.kelpline.checkpoint.LedgerView;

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

  public static final String PENDING = "pending";
  public static final String DONE = "done";

  private Settings() {}

  /** Whether no file has given rows yet, so that the next may choose the columns. */
  public static boolean awaitsFirstBatch(LedgerView ledger) {
    return ledger.setting(FIRST_BATCH).filter(PENDING::equals).isPresent();
  }
}
