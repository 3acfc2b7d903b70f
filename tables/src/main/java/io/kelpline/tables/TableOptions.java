package io.kelpline.tables;

import io.kelpline.core.options.Option;

/** The options that a table's sink reads itself. */
public final class TableOptions {

  /** Starts the names of an Iceberg catalog's properties. They can hold secrets. */
  public static final String CATALOG = "catalog.";

  /** A kind of table. */
  public enum TableFormat {
    DELTA("a Delta table"),
    ICEBERG("an Iceberg table");

    private final String aTable;

    TableFormat(String aTable) {
      this.aTable = aTable;
    }

    /** For the middle of a sentence. */
    public String aTable() {
      return aTable;
    }
  }

  public static final Option<TableFormat> FORMAT =
      Option.choice(
          "tableFormat",
          TableFormat.class,
          TableFormat.DELTA,
          "The format of a new table in a folder. That of an existing one is detected.");

  public static final Option<Integer> MAX_SNAPSHOTS =
      Option.count(
          "maxSnapshots",
          300,
          "The most snapshots that an Iceberg table keeps within tableRetention. Each makes every commit write about 1 KB more.");

  public static final Option<Boolean> ATOMIC_CATALOG =
      Option.flag(
          "atomicCatalog",
          false,
          "Vouches that the Iceberg catalog commits atomically, as SeaweedFS does from 4.42. Its store then needs no conditional writes.");

  /**
   * Set on a folder's pipeline and remembered with it, never by a user. Its globs were written for
   * the folder above its source.
   */
  public static final Option<Boolean> IN_FOLDER_OF_TABLES =
      Option.flag("inFolderOfTables", false, "The table is one of those of tablePerFolder.");

  private TableOptions() {}
}
