package io.kelpline.engine.identity;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.RowSet;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What has been delivered to one job's folder. The parts of a repeated delivery share an id, which
 * is a table version. Any other file counts with the delivery that was the newest when it loaded.
 */
public final class FolderDeliveries {
  private static final int WITNESSES = 3;
  private static final Duration LONGEST_LAG = Duration.ofMinutes(1);

  private record Bytes(long size, long digest) {}

  private final NavigableMap<Long, List<FileRecord>> loaded = new TreeMap<>();
  private final NavigableMap<Long, List<FileRecord>> held = new TreeMap<>();

  // When a file was found deleted, or another version was recorded under its name.
  private final Map<FileRecord, Instant> leftAt = new HashMap<>();
  private final Instant asOf;

  /**
   * Takes the records of the files directly in the folder that may count, each path's newest first.
   */
  public FolderDeliveries(List<FileRecord> records, Instant asOf) {
    this.asOf = asOf;
    FileRecord later = null;
    for (FileRecord record : records) {
      Instant left =
          later != null && later.path().equals(record.path())
              ? later.times().committedAt()
              : record.goneAt();
      Optional.ofNullable(left).ifPresent(at -> leftAt.put(record, at));
      later = record;
    }
    NavigableSet<Long> ids = new TreeSet<>(List.of(0L));
    records.stream().filter(RecordRules::hadContent).forEach(r -> ids.add(r.folderDelivery()));
    for (FileRecord record : records) {
      long id = record.folderDelivery();
      if (record.hold() != null && id != 0) {
        held.computeIfAbsent(id, first -> new ArrayList<>()).add(record);
      } else if (record.content() != null) {
        loaded
            .computeIfAbsent(
                id != 0 ? id : requireNonNull(ids.floor(record.tableVersion())),
                first -> new ArrayList<>())
            .add(record);
      }
    }
  }

  /** The parts with rows of the last delivery that is loaded. */
  public List<FileRecord> lastLoaded() {
    return deliveriesBeside(Long.MAX_VALUE).findFirst().orElse(List.of());
  }

  /** A few of {@link #lastLoaded}'s row sets, which are enough to find it again. */
  public List<RowSet> witnesses() {
    return lastLoaded().stream()
        .limit(WITNESSES)
        .map(part -> RecordRules.rowSets(part).get(0))
        .toList();
  }

  /** What a held delivery takes the place of. See {@link Succession}. */
  public List<FileRecord> comparedWith(long id) {
    List<FileRecord> parts = held.get(id);
    List<RowSet> line = parts == null ? List.of() : Succession.comparedWith(parts);
    return deliveriesBeside(id)
        .filter(
            delivery ->
                delivery.stream()
                    .flatMap(part -> RecordRules.rowSets(part).stream())
                    .anyMatch(line::contains))
        .findFirst()
        .orElse(List.of());
  }

  /** Newest first, without files that were loaded by themselves after the one with this id came. */
  private Stream<List<FileRecord>> deliveriesBeside(long id) {
    return loaded.descendingMap().values().stream()
        .map(
            parts ->
                parts.stream()
                    .filter(RecordRules::hasRows)
                    .filter(part -> part.folderDelivery() != 0 || part.tableVersion() < id)
                    .toList())
        .filter(parts -> !parts.isEmpty())
        .map(this::lastTogether);
  }

  /**
   * Without the files that had left by the time the newest came: earlier runs that were loaded file
   * by file, as under {@code onChange=append}. A deletion is recorded after the fact, so one that
   * is near enough to that time counts as before it.
   */
  private List<FileRecord> lastTogether(List<FileRecord> files) {
    FileRecord newest = Collections.max(files, Comparator.comparingLong(FileRecord::tableVersion));
    Instant came = newest.times().committedAt();
    Duration halfItsStay = Duration.between(came, leftAt.getOrDefault(newest, asOf)).dividedBy(2);

    return files.stream()
        .filter(
            file -> {
              Duration older = Duration.between(file.times().committedAt(), came);
              Duration lag = Collections.min(List.of(older, halfItsStay, LONGEST_LAG));
              return file.tableVersion() == newest.tableVersion()
                  || leftAt.getOrDefault(file, Instant.MAX).isAfter(came.plus(lag));
            })
        .toList();
  }

  public List<List<FileRecord>> heldNewestFirst() {
    return List.copyOf(held.descendingMap().values());
  }

  /** The parts of each held delivery, by its id. */
  public NavigableMap<Long, List<FileRecord>> held() {
    return held;
  }

  /**
   * If some parts have just the bytes of a delivery that is still loaded, the record that each one
   * repeats.
   */
  public Optional<List<FileRecord>> repeatedBy(List<Load> parts) {
    for (List<FileRecord> delivery : loaded.descendingMap().values()) {
      if (delivery.size() != parts.size()) {
        continue;
      }
      ListMultimap<Bytes, FileRecord> unmatched = ArrayListMultimap.create();
      delivery.forEach(
          part ->
              unmatched.put(new Bytes(part.size(), requireNonNull(part.content()).digest()), part));
      List<FileRecord> matched = new ArrayList<>();
      for (Load part : parts) {
        List<FileRecord> same =
            unmatched.get(new Bytes(part.file().size(), requireNonNull(part.plan()).digest()));
        if (!same.isEmpty()) {
          matched.add(same.remove(same.size() - 1));
        }
      }
      if (unmatched.isEmpty()) {
        return Optional.of(matched);
      }
    }
    return Optional.empty();
  }
}
