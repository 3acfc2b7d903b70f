package io.kelpline.formats.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.columns.RowBatch;
import io.kelpline.formats.schema.Column;
import io.kelpline.formats.schema.ColumnTree;
import io.kelpline.testkit.fuzz.Caps;
import org.apache.spark.sql.types.StructType;

/** Reads texts into a column of one type, by the general rules and straight from their bytes. */
final class TypedCell {
  private static final Caps CAPS = Caps.ofMegabytes(4);

  private final Column column;
  private final RowBatch batch;

  TypedCell(String type) {
    var schema = StructType.fromDDL("c " + type);
    column = ColumnTree.exactly(schema).root().fields().get(0);
    batch = new RowBatch(schema);
  }

  /** Null if the text is blank or rescued. Both ways must agree. */
  Object read(Scalars scalars, String text) throws Exception {
    Object value = CAPS.run(() -> scalars.cell(column, text));
    byte[] bytes = text.getBytes(UTF_8);
    batch.clear();
    if (scalars.addUsual(column, bytes, 0, bytes.length, batch.root().child(0), 0)) {
      batch.endRows(1);
      batch.forEachRow(row -> assertThat(row[0]).as("from the bytes").isEqualTo(value));
    }
    return value instanceof Misfit misfit ? (misfit.isExact() ? misfit.kept() : null) : value;
  }
}
