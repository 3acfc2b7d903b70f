package io.kelpline.engine.identity;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.RowSet;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What has been delivered to one job's folder. The parts of a repeated delivery share an id, which
 * is a table version. Any other file counts with the delivery that was the newest when it loaded.
 */
public final class FolderDeliveries {
  private record Bytes(long size, long digest) {}

  private final NavigableMap<Long, List<FileRecord>> loaded = new TreeMap<>();
  private final NavigableMap<Long, List<FileRecord>> held = new TreeMap<>();

  /** Takes the records of the files directly in the folder that may count. */
  public FolderDeliveries(List<FileRecord> records) {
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
    return lastLoadedBefore(Long.MAX_VALUE);
  }

  /**
   * What a held delivery takes the place of: the one that it was compared with, unless one that was
   * held before it has been loaded since.
   */
  public List<FileRecord> comparedWith(long id) {
    List<FileRecord> before = lastLoadedBefore(id);
    if (before.stream().anyMatch(part -> part.folderDelivery() != 0 && part.tableVersion() > id)) {
      return before;
    }
    Set<RowSet> witnesses =
        held.getOrDefault(id, List.of()).stream()
            .flatMap(part -> requireNonNull(part.hold()).comparedWith().stream())
            .collect(Collectors.toSet());
    return Stream.concat(Stream.of(before), loaded.tailMap(id, false).values().stream())
        .filter(
            parts ->
                parts.stream()
                    .flatMap(part -> RecordRules.rowSets(part).stream())
                    .anyMatch(witnesses::contains))
        .findFirst()
        .orElse(List.of());
  }

  private List<FileRecord> lastLoadedBefore(long id) {
    return loaded.headMap(id, false).descendingMap().values().stream()
        .map(
            parts ->
                parts.stream()
                    .filter(RecordRules::hasRows)
                    .filter(part -> part.folderDelivery() != 0 || part.tableVersion() < id)
                    .toList())
        .filter(parts -> !parts.isEmpty())
        .findFirst()
        .orElse(List.of());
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
