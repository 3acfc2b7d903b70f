package io.kelpline.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.catalog.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.schema.MessageType;

/** Looks into either side's data files, with Parquet's own reader. */
final class Outputs {
  static final Configuration HADOOP = new Configuration();

  private Outputs() {}

  static boolean isIceberg(Path table) {
    return Files.exists(table.resolve("metadata"));
  }

  /** The live files of a table. */
  static List<Path> live(Path table) throws IOException {
    List<Path> files = new ArrayList<>();
    Location location = Location.parse("TABLE", table.toString());
    Tables.open(location, Options.defaults(), HADOOP)
        .latest()
        .orElseThrow()
        .forEachFile(live -> files.add(Path.of(live.file().in(location).toUri().getPath())));
    return files;
  }

  /** What a peer wrote to a folder. */
  static List<Path> plain(Path table) throws IOException {
    if (isIceberg(table)) {
      return live(table);
    }
    try (Stream<Path> files = Files.walk(table)) {
      return files.filter(file -> file.toString().endsWith(".parquet")).toList();
    }
  }

  static boolean hasData(Path table) throws IOException {
    return Files.exists(table.resolve("_delta_log"))
        && Stream.of(requireNonNull(table.toFile().list()))
            .anyMatch(name -> name.endsWith(".parquet"));
  }

  static long rows(List<Path> dataFiles) throws IOException {
    long rows = 0;
    for (Path file : dataFiles) {
      try (ParquetFileReader reader = open(file)) {
        rows += reader.getRecordCount();
      }
    }
    return rows;
  }

  static void requireRows(long expected, List<Path> dataFiles) throws IOException {
    long rows = rows(dataFiles);
    checkState(rows == expected, "The table has %s rows instead of %s", rows, expected);
  }

  /** A reader that misses a column, or rescues its values, still gives the right row count. */
  static void requireNoNulls(List<String> columns, List<Path> dataFiles) throws IOException {
    for (Path file : dataFiles) {
      try (ParquetFileReader reader = open(file)) {
        for (BlockMetaData group : reader.getRowGroups()) {
          List<String> lacking = new ArrayList<>(columns);
          group.getColumns().stream()
              .filter(chunk -> chunk.getStatistics().getNumNulls() == 0)
              .forEach(chunk -> lacking.remove(chunk.getPath().toDotString()));
          checkState(lacking.isEmpty(), "The table lacks values of %s", lacking);
        }
      }
    }
  }

  static void requireNothingRescued(List<Path> dataFiles) throws IOException {
    for (Path file : dataFiles) {
      try (ParquetFileReader reader = open(file)) {
        checkState(
            reader.getRowGroups().stream()
                .flatMap(group -> group.getColumns().stream())
                .filter(chunk -> chunk.getPath().toDotString().equals(OwnColumns.RESCUED_DATA))
                .allMatch(chunk -> chunk.getStatistics().getNumNulls() == chunk.getValueCount()),
            "Some values were rescued");
      }
    }
  }

  /** The values of the column {@code file}. */
  static Set<Long> fileNumbers(Path dataFile) throws IOException {
    Set<Long> numbers = new HashSet<>();
    try (ParquetFileReader reader = open(dataFile)) {
      var column = new MessageType("row", reader.getFileMetaData().getSchema().getType("file"));
      reader.setRequestedSchema(column);
      for (PageReadStore group; (group = reader.readNextRowGroup()) != null; ) {
        var rows =
            new ColumnIOFactory()
                .getColumnIO(column)
                .getRecordReader(group, new GroupRecordConverter(column));
        for (long row = 0; row < group.getRowCount(); row++) {
          numbers.add(rows.read().getLong(0, 0));
        }
      }
    }
    return numbers;
  }

  private static ParquetFileReader open(Path file) throws IOException {
    return ParquetFileReader.open(
        new LocalInputFile(file),
        ParquetReadOptions.builder(new HadoopParquetConfiguration(HADOOP)).build());
  }
}
