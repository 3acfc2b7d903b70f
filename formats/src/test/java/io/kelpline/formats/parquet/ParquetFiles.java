package io.kelpline.formats.parquet;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Makes files with Parquet's own writer, or from their parts. */
final class ParquetFiles {
  static final byte[] MAGIC = "PAR1".getBytes(StandardCharsets.US_ASCII);

  private ParquetFiles() {}

  static MessageType schema(String fields) {
    return MessageTypeParser.parseMessageType("message m {" + fields + "}");
  }

  static byte[] write(
      UnaryOperator<ExampleParquetWriter.Builder> settings,
      String fields,
      int rows,
      BiConsumer<Group, Integer> fill)
      throws IOException {
    MessageType schema = schema(fields);
    Path file = Files.createTempFile("kelpline-", ".parquet");
    try {
      ExampleParquetWriter.Builder builder =
          ExampleParquetWriter.builder(new LocalOutputFile(file))
              .withWriteMode(ParquetFileWriter.Mode.OVERWRITE)
              .withConf(new Configuration(false))
              .withType(schema);
      try (ParquetWriter<Group> writer = settings.apply(builder).build()) {
        for (int i = 0; i < rows; i++) {
          Group group = new SimpleGroup(schema);
          fill.accept(group, i);
          writer.write(group);
        }
      }
      return Files.readAllBytes(file);
    } finally {
      Files.delete(file);
    }
  }

  static byte[] of(byte[] pages, List<SchemaElement> schema, RowGroup group) throws IOException {
    var footer = new ByteArrayOutputStream();
    Util.writeFileMetaData(new FileMetaData(1, schema, group.num_rows, List.of(group)), footer);
    return of(pages, footer.toByteArray());
  }

  static byte[] of(byte[] pages, byte[] footer) {
    return Bytes.concat(MAGIC, pages, footer, littleEndian(footer.length), MAGIC);
  }

  static byte[] littleEndian(int number) {
    return Ints.toByteArray(Integer.reverseBytes(number));
  }
}
