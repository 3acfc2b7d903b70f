package io.kelpline.engine.operate;

import io.kelpline.core.store.FileStore;
import io.kelpline.core.store.StoredFile;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.formats.Format;
import io.kelpline.formats.Phase;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.types.StructType;

/**
 * What a pipeline would make of the first files in its source. Making one changes nothing.
 *
 * @param files some of the files that match, with what would become of each
 * @param more whether there are others
 * @param sample under a transform, the first rows of its result as JSON
 * @param unseen the columns that a transform uses, and for which no file has had a value
 */
public record Preview(
    Optional<Format> format,
    Map<String, String> files,
    boolean more,
    StructType schema,
    List<String> sample,
    List<String> unseen) {
  private static final int MOST_FILES = 20;

  public static Preview of(
      PipelineSpec spec,
      FileStore store,
      StructType schema,
      Optional<String> sourceSchema,
      Optional<String> chosenFormat,
      Phase phase)
      throws IOException {
    List<StoredFile> listed = FirstFiles.find(store, spec.filter(), MOST_FILES + 1);
    List<StoredFile> found =
        listed.stream().limit(MOST_FILES).sorted(Comparator.comparing(StoredFile::path)).toList();
    var first = new FirstFiles(found, store, spec.options(), chosenFormat);
    Map<String, String> files = new LinkedHashMap<>();
    var trial = new TrialLoad(spec.options(), store, schema, sourceSchema, phase);
    for (StoredFile file : found) {
      Optional<Format> format = first.formatOf(file.path());
      files.put(
          file.path(),
          format.isPresent()
              ? trial.read(file, format.get())
              : first.refusal(file.path()).map(reason -> "skipped: " + reason).orElse("empty"));
    }
    return new Preview(
        first.format(),
        files,
        listed.size() > MOST_FILES,
        trial.schema(),
        trial.sample(),
        trial.unseen());
  }
}
