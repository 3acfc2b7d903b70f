package io.kelpline.formats.parquet;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** Reads files of plain types and lists with parquet-mr, and spells rows as {@code Table} does. */
final class StockRows {
  private static final ParquetReadOptions OPTIONS =
      ParquetReadOptions.builder(new HadoopParquetConfiguration(false)).build();

  private StockRows() {}

  /** Empty if it is not wanted, or if parquet-mr cannot read it. */
  static Optional<List<String>> of(byte[] file, Predicate<FileMetaData> isWanted) {
    try (ParquetFileReader reader = open(file)) {
      if (!isWanted.test(reader.getFileMetaData())) {
        return Optional.empty();
      }
      MessageType schema = reader.getFileMetaData().getSchema();
      List<String> rows = new ArrayList<>();
      for (PageReadStore pages; (pages = reader.readNextRowGroup()) != null; ) {
        RecordReader<Group> records =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(pages, new GroupRecordConverter(schema));
        for (long row = 0; row < pages.getRowCount(); row++) {
          rows.add(fields(records.read()));
        }
      }
      return Optional.of(rows);
    } catch (IOException | RuntimeException | OutOfMemoryError trustsDeclaredSizes) {
      return Optional.empty();
    }
  }

  static ParquetFileReader open(byte[] file) throws IOException {
    return ParquetFileReader.open(new InMemory(file), OPTIONS);
  }

  private static String fields(Group group) {
    var text = new StringJoiner(" ");
    for (int field = 0; field < group.getType().getFieldCount(); field++) {
      Type type = group.getType().getType(field);
      if (type.isRepetition(Type.Repetition.REPEATED)) {
        text.add(type.getName() + "=" + values(group, field));
      } else if (group.getFieldRepetitionCount(field) > 0) {
        text.add(type.getName() + "=" + value(group, field, 0));
      }
    }
    return text.toString();
  }

  private static List<String> values(Group group, int field) {
    return IntStream.range(0, group.getFieldRepetitionCount(field))
        .mapToObj(index -> value(group, field, index))
        .toList();
  }

  private static String value(Group group, int field, int index) {
    Type type = group.getType().getType(field);
    if (type.isPrimitive()) {
      return switch (type.asPrimitiveType().getPrimitiveTypeName()) {
        case BINARY, FIXED_LEN_BYTE_ARRAY ->
            "0x" + HexFormat.of().formatHex(group.getBinary(field, index).getBytes());
        default -> group.getValueToString(field, index);
      };
    }
    Group inner = group.getGroup(field, index);
    if (LogicalTypeAnnotation.listType().equals(type.getLogicalTypeAnnotation())) {
      return values(inner, 0).toString();
    } else if (type.getName().equals("list")) {
      return inner.getFieldRepetitionCount(0) == 0 ? "null" : value(inner, 0, 0);
    }
    return "{" + fields(inner) + "}";
  }

  private static final class InMemory implements InputFile {
    private final byte[] bytes;

    InMemory(byte[] bytes) {
      this.bytes = bytes;
    }

    @Override
    public long getLength() {
      return bytes.length;
    }

    @Override
    public SeekableInputStream newStream() {
      var in = new ByteArrayInputStream(bytes);
      return new DelegatingSeekableInputStream(in) {
        @Override
        public long getPos() {
          return getLength() - in.available();
        }

        @Override
        public void seek(long position) throws IOException {
          in.reset();
          in.skipNBytes(position);
        }
      };
    }
  }
}
