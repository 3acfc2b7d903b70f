package io.kelpline.cli.http;

import java.util.List;

/** What a process loads. It is asked at every probe, so no answer may block. */
public non-sealed interface ShownJob extends Shown {
  /** Also those that do not run. With {@code tablePerFolder} there may be none yet. */
  List<? extends ShownPipeline> pipelines();

  /** For each folder whose name cannot be a table's, a sentence with the name and the way out. */
  List<String> refusedFolders();
}
