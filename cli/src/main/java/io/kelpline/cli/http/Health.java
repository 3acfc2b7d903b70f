package io.kelpline.cli.http;

import io.kelpline.core.Wait;
import java.util.List;

/** What the probes report. */
public interface Health {
  /** False only when a restart would help. An outage elsewhere is no reason. */
  boolean isAlive();

  /** What keeps files from loading now. */
  List<Wait> waitingFor();
}
