package io.kelpline.cli.service;

import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.checkpoint.Status;
import io.kelpline.core.Terminal;
import io.kelpline.core.options.Option;
import io.kelpline.engine.Effect;
import io.kelpline.engine.commit.CommitListener;
import io.kelpline.engine.identity.Landed;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What some commits have done with files: for a line of the log, or a run's summary. */
public final class Tally implements CommitListener {
  private static final Set<Effect> WITH_ROWS =
      Set.of(Effect.LOADED, Effect.REPLACED, Effect.EXTENDED);

  private final Map<Effect, Long> files = new EnumMap<>(Effect.class);
  private long rows;
  private long rescuedRows;
  private long firstHeldIn = Long.MAX_VALUE;

  @Override
  public synchronized void committed(List<Landed> landed, Instant at) {
    for (Landed file : landed) {
      FileRecord record = file.record();
      files.merge(Effect.of(file), 1L, Long::sum);
      if (file.effect() == Status.LOADED) {
        rows += record.rows();
        rescuedRows += record.rescuedRows();
      } else if (file.effect() == Status.HELD) {
        firstHeldIn = Math.min(firstHeldIn, record.tableVersion());
      }
    }
  }

  /**
   * Leaves out the held files that were settled since, such as a copy that proved to be a move.
   *
   * @return how many files the ledger holds, also from earlier runs
   */
  public synchronized long recountHeld(LedgerView ledger) {
    files.remove(Effect.HELD);
    try (var held = ledger.held()) {
      while (held.hasNext()) {
        if (held.next().tableVersion() >= firstHeldIn) {
          files.merge(Effect.HELD, 1L, Long::sum);
        }
      }
    }
    return ledger.unresolved().held();
  }

  public synchronized long files(Effect effect) {
    return files.getOrDefault(effect, 0L);
  }

  /** Also those that replaced or extended earlier rows. */
  public synchronized long loaded() {
    return WITH_ROWS.stream().mapToLong(this::files).sum();
  }

  public synchronized long allFiles() {
    return files.values().stream().mapToLong(Long::longValue).sum();
  }

  public synchronized long rows() {
    return rows;
  }

  public synchronized long rescuedRows() {
    return rescuedRows;
  }

  public synchronized boolean needsALook() {
    return files(Effect.FAILED) > 0
        || files(Effect.HELD) > 0
        || files.keySet().equals(Set.of(Effect.SKIPPED));
  }

  /** Such as "Loaded 2 files with 9 rows, of which 1 file replaced earlier rows; 1 held". */
  public synchronized String inWords() {
    var words =
        new StringBuilder(
            "Loaded %s with %s"
                .formatted(Terminal.count(loaded(), "file"), Terminal.count(rows, "row")));
    if (rescuedRows > 0) {
      words.append(" (%s with rescued values)".formatted(Terminal.number(rescuedRows)));
    }
    List<String> among = new ArrayList<>();
    for (Effect effect : List.of(Effect.REPLACED, Effect.EXTENDED)) {
      if (files(effect) > 0) {
        among.add(Terminal.count(files(effect), "file") + " " + Option.spelling(effect));
      }
    }
    if (!among.isEmpty()) {
      words.append(", of which ").append(String.join(" and ", among)).append(" earlier rows");
    }
    files.forEach(
        (effect, count) -> {
          if (!WITH_ROWS.contains(effect)) {
            words
                .append("; ")
                .append(Terminal.number(count))
                .append(' ')
                .append(Option.spelling(effect));
          }
        });
    return words.toString();
  }
}
