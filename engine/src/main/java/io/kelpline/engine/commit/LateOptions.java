package io.kelpline.engine.commit;

import static java.util.stream.Collectors.joining;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.core.options.ShellWord;
import io.kelpline.engine.spec.IngestOptions;
import io.kelpline.engine.spec.PipelineSpec;
import io.kelpline.engine.transform.Transform;
import io.kelpline.formats.Schemas.Conflict;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableState;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Refuses the options of a start that come too late to have an effect on its table. */
public final class LateOptions {
  private static final Logger LOG = LoggerFactory.getLogger(LateOptions.class);

  private final PipelineSpec spec;
  private final TableState table;
  private final Optional<Options> last;

  /** The stored options are those of the last start. */
  public LateOptions(PipelineSpec spec, TableState table, Optional<Map<String, String>> stored) {
    this.spec = spec;
    this.table = table;
    this.last = stored.map(Options::of);
  }

  public void refuse() throws IOException {
    refuseOtherTypes();
    if (last.isPresent()) {
      refuseOtherChoiceOfExistingFiles(last.get());
    }
  }

  private void refuseOtherTypes() throws IOException {
    List<Conflict> conflicts = conflicts(spec.options());
    if (conflicts.isEmpty()) {
      return;
    }
    List<Conflict> known = conflicts(last.orElse(optionsIfNoneAreStored()));
    List<Conflict> fresh = conflicts.stream().filter(each -> !known.contains(each)).toList();
    if (!fresh.isEmpty()) {
      throw new UsageException(
          "schemaHints and schema cannot change an existing column: %s. Drop that type from the option, or first run: %s"
              .formatted(describe(fresh), retype(fresh)));
    }
    // After a retype, a restart with the same options must work.
    LOG.warn(
        "The table keeps its types: {}. Correct schemaHints or schema, or run: {}",
        describe(conflicts),
        retype(conflicts));
  }

  /** A pipeline of release 0.1.0, or one that lost its checkpoint, may have had just these. */
  private Options optionsIfNoneAreStored() {
    return table.lastRecord().equals(RecordId.NONE) ? Options.defaults() : spec.options();
  }

  private List<Conflict> conflicts(Options options) throws IOException {
    // Until its first rows, a table's partition columns are made anew at each start.
    TableLayout layout = new Partitioning(spec).atStart(table);
    return Transform.conflicts(layout, spec.options(), options).stream()
        .filter(each -> !layout.storedAs(each.declared()).equals(each.actual()))
        .toList();
  }

  private static String describe(List<Conflict> conflicts) {
    return conflicts.stream()
        .map(
            each ->
                "%s is %s, not %s"
                    .formatted(each.column(), each.actual().sql(), each.declared().sql()))
        .collect(joining("; "));
  }

  private String retype(List<Conflict> conflicts) {
    String columns =
        conflicts.stream()
            .map(each -> each.column() + " " + each.declared().sql())
            .collect(joining(", "));
    return command("retype") + " " + ShellWord.of(columns);
  }

  private void refuseOtherChoiceOfExistingFiles(Options before) throws IOException {
    var option = IngestOptions.INCLUDE_EXISTING_FILES;
    boolean included = before.get(option);
    if (!spec.options().isSet(option) || spec.options().get(option) == included) {
      return;
    }
    if (!included) {
      throw new UsageException(
          "includeExistingFiles counts only at the first start, which left those files out. Drop it, and load them with: %s --path '*'"
              .formatted(command("retry")));
    }
    if (table.hasFiles()) {
      throw new UsageException(
          "includeExistingFiles counts only at the first start, and files are loaded already. Drop it. To leave older files out from now on, set modifiedAfter; to take loaded ones out, run: %s --path GLOB"
              .formatted(command("unload")));
    }
  }

  private String command(String name) {
    String command = "kelpline %s %s".formatted(name, ShellWord.of(spec.table()));
    return spec.checkpoint().equals(PipelineSpec.defaultCheckpoint(spec.table()))
        ? command
        : command + " --checkpoint " + ShellWord.of(spec.checkpoint());
  }
}
