package io.kelpline.engine.read;

import io.kelpline.formats.Format;
import io.kelpline.formats.Phase;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableLayout;
import java.util.List;

/**
 * Data files that no commit names yet.
 *
 * @param base the table's layout when reading began
 * @param layout what they need: {@code base}, or that with the columns that their files brought
 */
public record Written(
    TableLayout base, TableLayout layout, Format format, Phase phase, List<DataFile> files) {
  public Written with(List<DataFile> others) {
    return new Written(base, layout, format, phase, others);
  }
}
