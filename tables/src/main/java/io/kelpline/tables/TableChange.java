package io.kelpline.tables;

import java.util.List;

/**
 * What one commit does.
 *
 * @param base the table as it was when the work began. If it has keys, any commit of another writer
 *     since then is a conflict
 * @param layout the layout afterwards: the base's, a wider one, or any if no old data file stays
 * @param sources the files whose rows a commit of plain appends adds
 */
public record TableChange(
    TableState base,
    TableLayout layout,
    List<DataFile> adds,
    List<LiveFile> removes,
    List<LoadedFile> sources) {

  public TableChange(
      TableState base, TableLayout layout, List<DataFile> adds, List<LiveFile> removes) {
    this(base, layout, adds, removes, List.of());
  }

  public static TableChange none(TableState base) {
    return new TableChange(base, base.layout(), List.of(), List.of());
  }
}
