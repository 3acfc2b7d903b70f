package io.kelpline.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The ledger's contract, as a list in the order of putting. */
final class Model {
  private static final int FEW_PATHS = 20;
  private static final Comparator<String> UTF8_ORDER =
      Comparator.comparing(text -> text.getBytes(UTF_8), Arrays::compareUnsigned);

  private final List<FileRecord> records = new ArrayList<>();
  private final Map<String, String> settings = new HashMap<>();
  private final Set<String> paths = new HashSet<>();
  private final Set<String> origins = new HashSet<>();
  private final Set<Bytes> contents = new HashSet<>();

  private record Bytes(long size, long digest) {}

  void apply(Change change) {
    if (change instanceof Change.Put put) {
      FileRecord record = put.record();
      int at =
          Iterables.indexOf(
              records,
              each -> each.path().equals(record.path()) && each.sequence() == record.sequence());
      FileRecord old = at < 0 ? null : records.remove(at);
      boolean keepsItsPlace =
          old != null && old.content() != null && old.origin().equals(record.origin());
      records.add(keepsItsPlace ? at : records.size(), record);
      paths.add(record.path());
      origins.add(record.origin());
      if (record.content() != null) {
        contents.add(new Bytes(record.size(), record.content().digest()));
      }
    } else if (change instanceof Change.Forget forget) {
      records.removeIf(old -> old.path().equals(forget.path()));
    } else if (change instanceof Change.Setting setting) {
      settings.put(setting.key(), setting.value());
    }
  }

  void check(LedgerView ledger) {
    List<FileRecord> all =
        records.stream()
            .sorted(
                Comparator.comparing(FileRecord::path, UTF8_ORDER)
                    .thenComparing(FileRecord::sequence))
            .toList();
    assertThat(Samples.drain(ledger.all())).isEqualTo(all);
    assertThat(ledger.approximateRecords()).isEqualTo(all.size());
    assertThat(Samples.drain(ledger.held()))
        .isEqualTo(all.stream().filter(record -> record.status() == Status.HELD).toList());
    Map<String, FileRecord> latest = new LinkedHashMap<>();
    all.forEach(record -> latest.put(record.path(), record));
    checkUnresolved(ledger, latest.values());
    for (String path : paths) {
      assertThat(ledger.latest(path)).isEqualTo(Optional.ofNullable(latest.get(path)));
      assertThat(Samples.drain(ledger.history(path)))
          .isEqualTo(
              Lists.reverse(all.stream().filter(record -> record.path().equals(path)).toList()));
      for (String prefix : List.of("", "/a", "/a/", path)) {
        for (String after : List.of("", path)) {
          assertThat(Samples.drain(ledger.latestUnder(prefix, after)))
              .isEqualTo(
                  latest.values().stream()
                      .filter(
                          record ->
                              record.path().startsWith(prefix)
                                  && UTF8_ORDER.compare(record.path(), after) > 0)
                      .toList());
        }
      }
    }
    checkTwins(ledger);
    for (String origin : origins) {
      List<FileRecord> holders =
          Lists.reverse(records).stream()
              .filter(record -> record.origin().equals(origin) && record.content() != null)
              .toList();
      assertThat(ledger.holdersOf(origin)).isEqualTo(holders);
      assertThat(ledger.holderOf(origin)).isEqualTo(holders.stream().findFirst());
    }
    settings.forEach(
        (key, value) -> assertThat(ledger.setting(key)).isEqualTo(Optional.ofNullable(value)));
  }

  private void checkUnresolved(LedgerView ledger, Collection<FileRecord> latest) {
    List<FileRecord> awaiting =
        latest.stream()
            .filter(FileRecord::awaitsRetry)
            .sorted(
                Comparator.comparing(FileRecord::status)
                    .thenComparing(
                        record -> record.times().committedAt(), Comparator.reverseOrder()))
            .toList();
    assertThat(ledger.awaitingRetry(Integer.MAX_VALUE)).isEqualTo(awaiting);
    assertThat(ledger.awaitingRetry(1)).isEqualTo(awaiting.stream().limit(1).toList());
    assertThat(ledger.unresolved())
        .isEqualTo(
            new Unresolved(
                count(records, Status.HELD),
                count(awaiting, Status.FAILED),
                count(awaiting, Status.SKIPPED)));
  }

  private static long count(List<FileRecord> records, Status status) {
    return records.stream().filter(record -> record.status() == status).count();
  }

  private void checkTwins(LedgerView ledger) {
    for (Bytes bytes : contents) {
      List<FileRecord> same =
          records.stream()
              .filter(record -> record.content() != null)
              .filter(record -> bytes.equals(new Bytes(record.size(), record.content().digest())))
              .toList();
      Set<String> asked = new HashSet<>(paths.size() < FEW_PATHS ? paths : Set.of());
      same.forEach(record -> asked.addAll(List.of(record.path(), "/copy" + record.path())));
      for (String path : asked) {
        List<FileRecord> twins = same.stream().filter(record -> isTwin(record, path)).toList();
        assertThat(ledger.twinsOf(path, bytes.size(), bytes.digest(), Integer.MAX_VALUE))
            .containsExactlyInAnyOrderElementsOf(twins);
        if (twins.size() > 1) {
          assertThat(ledger.twinsOf(path, bytes.size(), bytes.digest(), 1))
              .hasSize(1)
              .isSubsetOf(twins);
        }
      }
    }
  }

  private static boolean isTwin(FileRecord record, String path) {
    List<RowSet> rowSets = record.content().rowSets();
    return telling(record.path()).equals(telling(path))
        && !differOnlyInDigits(record.path(), path)
        && (rowSets.isEmpty() || !differOnlyInDigits(rowSets.get(0).path(), path));
  }

  /** The {@code key=value} folders and the base name. */
  private static List<String> telling(String path) {
    List<String> names = new ArrayList<>(List.of(path.split("/", -1)));
    names.subList(0, names.size() - 1).removeIf(name -> name.lastIndexOf('=') < 1);
    return names;
  }

  private static boolean differOnlyInDigits(String one, String other) {
    return Arrays.equals(one.split("\\d+", -1), other.split("\\d+", -1));
  }
}
