package io.kelpline.simulation.model;

import com.google.common.primitives.Longs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.schema.MessageType;

/** The rows of data files, through Parquet's own reader. */
final class DataFileRows {
  /** Stands for a row that is not whole. */
  static final long FRAGMENT = -1;

  private record Version(Path file, long size) {}

  private final Configuration hadoop;
  private final Map<Version, List<Long>> known = new HashMap<>();

  DataFileRows(Configuration hadoop) {
    this.hadoop = hadoop;
  }

  List<Long> of(Path file) throws IOException {
    var version = new Version(file, Files.size(file));
    List<Long> rows = known.get(version);
    if (rows == null) {
      rows = read(file);
      known.put(version, rows);
    }
    return rows;
  }

  private List<Long> read(Path file) throws IOException {
    List<Long> rows = new ArrayList<>();
    try (var reader =
        ParquetFileReader.open(
            new LocalInputFile(file), HadoopReadOptions.builder(hadoop).build())) {
      MessageType all = reader.getFileMetaData().getSchema();
      var wanted =
          new MessageType(
              "row",
              all.getFields().stream()
                  .filter(it -> List.of("id", "v").contains(it.getName()))
                  .toList());
      reader.setRequestedSchema(wanted);
      for (PageReadStore group = reader.readNextRowGroup();
          group != null;
          group = reader.readNextRowGroup()) {
        var records =
            new ColumnIOFactory()
                .getColumnIO(wanted)
                .getRecordReader(group, new GroupRecordConverter(wanted));
        for (long row = 0; row < group.getRowCount(); row++) {
          rows.add(numberOf(records.read()));
        }
      }
    }
    return rows;
  }

  private static long numberOf(Group row) {
    Long id = Longs.tryParse(text(row, "id"));
    return id != null && text(row, "v").equals(Rows.sealOf(id)) ? id : FRAGMENT;
  }

  private static String text(Group row, String column) {
    return row.getType().containsField(column) && row.getFieldRepetitionCount(column) > 0
        ? row.getValueToString(row.getType().getFieldIndex(column), 0)
        : "";
  }
}
