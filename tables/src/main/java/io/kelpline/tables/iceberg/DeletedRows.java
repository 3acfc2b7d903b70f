package io.kelpline.tables.iceberg;

import java.io.IOException;
import java.util.BitSet;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.DeleteFilter;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;

/** Finds the rows of a data file that delete files take out, by position or by value. */
final class DeletedRows extends DeleteFilter<org.apache.iceberg.data.Record> {

  private final FileIO io;
  private final InternalRecordWrapper wrapper;

  private DeletedRows(IcebergFile file, Schema table, FileIO io) {
    super(
        file.stored().location(), file.deletes(), table, new Schema(MetadataColumns.ROW_POSITION));
    this.io = io;
    wrapper = new InternalRecordWrapper(requiredSchema().asStruct());
  }

  static BitSet of(IcebergFile file, Schema table, FileIO io) throws IOException {
    var deleted = new BitSet();
    if (!file.hasDeletedRows()) {
      return deleted;
    }
    deleted.set(0, Math.toIntExact(file.stored().recordCount()));
    return Failures.unwrapped(
        () -> {
          var filter = new DeletedRows(file, table, io);
          try (var rows =
              FormatModelRegistry.readBuilder(
                      file.stored().format(),
                      org.apache.iceberg.data.Record.class,
                      io.newInputFile(file.stored()))
                  .project(filter.requiredSchema())
                  .build()) {
            filter.filter(rows).forEach(kept -> deleted.clear(((Long) kept.get(0)).intValue()));
          }
          return deleted;
        });
  }

  @Override
  protected StructLike asStructLike(org.apache.iceberg.data.Record row) {
    return wrapper.wrap(row);
  }

  @Override
  protected InputFile getInputFile(String location) {
    return io.newInputFile(location);
  }
}
