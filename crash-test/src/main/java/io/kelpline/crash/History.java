package io.kelpline.crash;

import com.google.common.collect.ImmutableList;
import io.kelpline.checkpoint.FileRecord;
import io.kelpline.checkpoint.LedgerView;
import io.kelpline.engine.commit.Settings;
import io.kelpline.notifier.MarkerPaths;
import java.util.List;

/**
 * What a copy of the ledger has.
 *
 * @param records each path's oldest first
 * @param jobFolders those whose {@code _SUCCESS} a driver has seen
 */
record History(List<FileRecord> records, List<String> jobFolders) {
  static History of(LedgerView ledger) {
    try (var all = ledger.all()) {
      List<FileRecord> records = ImmutableList.copyOf(all);
      return new History(
          records,
          records.stream()
              .map(record -> MarkerPaths.folderOf(record.path()))
              .distinct()
              .filter(folder -> ledger.setting(Settings.jobFolder(folder)).isPresent())
              .toList());
    }
  }

  List<FileRecord> of(RowStates scenario) {
    return records.stream()
        .filter(record -> WrittenFile.idOf(record.path()) == scenario.id())
        .toList();
  }
}
