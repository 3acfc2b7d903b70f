package io.kelpline.tables.parquet;

import io.kelpline.core.store.Location;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableLayout;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.Type;

/** Data files are read by their columns' names, but other writers may identify columns by id. */
public final class FieldIds {
  private FieldIds() {}

  /** Whether a file has one of the table's columns under another name, so that it reads as null. */
  public static boolean hidesAColumn(
      DataFile file, Location table, Configuration hadoop, TableLayout layout) throws IOException {
    if (!layout.mapsColumns() || DataFile.isOwn(file.path())) {
      return false;
    }
    Map<Integer, String> expected = new HashMap<>();
    Map<Integer, String> found = new HashMap<>();
    addNames(ParquetShape.of(layout.fileSchema()).whole(), expected);
    try (var reader = ParquetFileReader.open(HadoopInputFile.fromPath(file.in(table), hadoop))) {
      addNames(reader.getFileMetaData().getSchema(), found);
    }
    return found.entrySet().stream()
        .anyMatch(
            field ->
                !field
                    .getValue()
                    .equalsIgnoreCase(expected.getOrDefault(field.getKey(), field.getValue())));
  }

  private static void addNames(Type type, Map<Integer, String> byId) {
    if (type.getId() != null) {
      byId.put(type.getId().intValue(), type.getName());
    }
    if (!type.isPrimitive()) {
      type.asGroupType().getFields().forEach(field -> addNames(field, byId));
    }
  }
}
