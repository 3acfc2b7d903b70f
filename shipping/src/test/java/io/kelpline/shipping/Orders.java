package io.kelpline.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A folder of CSV files, and the rows that its table must hold. */
record Orders(Path source, Path table, Multiset<String> rows) {
  static Orders write(Path folder, int files, int rowsEach) throws IOException {
    Path source = Files.createDirectory(folder.resolve("orders"));
    var orders = new Orders(source, folder.resolve("table"), HashMultiset.create());
    for (int file = 0; file < files; file++) {
      orders.add(file, rowsEach, "");
    }
    return orders;
  }

  /** Adds a file in one step. Each row has the note, which can make it large. */
  Path add(int file, int count, String note) throws IOException {
    // Every JVM must have a UTF-8 locale to open this name.
    String name = "blåbær-%d.csv".formatted(file);
    var text = new StringBuilder("id,item,note\n");
    for (int row = 0; row < count; row++) {
      // Each row twice, since only a multiset shows a lost or repeated one among equals.
      String line = "%d,søl %d".formatted(file, row / 2);
      text.append(line).append(',').append(note).append('\n');
      rows.add(line + "," + name);
    }
    Path staged = Files.writeString(source.resolveSibling(name), text);
    return Files.move(staged, source.resolve(name)).toRealPath();
  }

  void assertLoaded(Processes processes, Path kelpline) throws Exception {
    String query = "SELECT id, item, substring_index(_file_path, '/', -1) FROM t";
    String csv =
        processes
            .start("sql", Map.of(), List.of(kelpline, "sql", table, query, "--output=csv"))
            .output();
    Multiset<String> found = HashMultiset.create(csv.lines().skip(1).toList());
    assertThat(Multisets.difference(rows, found)).as("rows lost").isEmpty();
    assertThat(Multisets.difference(found, rows)).as("rows too many").isEmpty();
  }
}
