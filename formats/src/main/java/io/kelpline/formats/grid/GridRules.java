package io.kelpline.formats.grid;

import io.kelpline.core.options.Options;
import io.kelpline.formats.FormatOptions;
import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.row.RowBuilder;
import io.kelpline.formats.schema.Column;
import io.kelpline.formats.schema.Names;
import io.kelpline.formats.value.Scalars;
import java.util.List;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** What holds for every CSV file and sheet that one task reads. */
public final class GridRules {
  private final Options options;
  private final List<String> schemaNames;
  private @Nullable ColumnNames names;

  public GridRules(Options options, StructType schema) {
    this.options = options;
    schemaNames = List.of(schema.fieldNames());
  }

  public Options options() {
    return options;
  }

  public int skipRows() {
    return options.find(FormatOptions.SKIP_ROWS).orElse(0);
  }

  public int skipFooter() {
    return options.find(FormatOptions.SKIP_FOOTER).orElse(0);
  }

  public ColumnNames names(RowBuilder rows) {
    Column root = rows.tree().root();
    if (names == null || !names.isOf(root)) {
      names = new ColumnNames(root, rows.tree().choice());
    }
    return names;
  }

  public Body body(Header header, Scalars scalars, RowBuilder rows) {
    boolean hasHeader = options.get(FormatOptions.HEADER);
    if (hasHeader && rows.tree().choice().withholds()) {
      requireKnownName(header, rows);
    }
    var cells =
        new CellColumns(
            hasHeader ? header.names() : namesOfCells(header, rows),
            header,
            names(rows),
            scalars,
            options.find(FormatOptions.NULL_VALUE).orElse(null),
            rows);
    boolean allIsData = options.isSet(FormatOptions.SKIP_FOOTER) && skipFooter() == 0;
    return new Body(header, hasHeader, allIsData, skipFooter(), cells, rows);
  }

  /** Spark and Hive leave a partition's columns out of its files, though the schema names them. */
  private List<String> namesOfCells(Header header, RowBuilder rows) {
    List<String> own = schemaNames.stream().filter(name -> !rows.folderGives(name)).toList();
    return header.width() == own.size() ? own : schemaNames;
  }

  /**
   * A query hides columns by name. If a first row of data passed for the header, its values would
   * be names, and nothing below them would be hidden.
   */
  private void requireKnownName(Header header, RowBuilder rows) {
    Row row = header.row();
    if (row == null || !names(rows).areAllUnknown(header.names())) {
      return;
    }
    boolean hasColumns =
        rows.tree().root().fields().stream().anyMatch(c -> !c.isFresh() && !Names.isOwn(c.name()));
    boolean topsValues = row.isNames() && header.valueColumns().length > 0;
    if (!topsValues || (hasColumns && rows.tree().choice().readsOthers())) {
      throw new BrokenFileException(
          "line %d should be the header, but names no column that transform or an earlier file has. Send the file with its header. Or, if that is one, declare one of its columns in schemaHints, then run `kelpline retry`.",
          row.line());
    }
  }
}
