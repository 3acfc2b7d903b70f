package io.kelpline.formats.parquet;

import static org.apache.parquet.column.ParquetProperties.WriterVersion.PARQUET_1_0;
import static org.apache.parquet.column.ParquetProperties.WriterVersion.PARQUET_2_0;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.formats.Format;
import io.kelpline.formats.FuzzedFile;
import io.kelpline.formats.Table;
import io.kelpline.testkit.fuzz.Caps;
import io.kelpline.testkit.fuzz.FuzzInput;
import io.kelpline.testkit.fuzz.FuzzTarget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.schema.MessageType;

/** Whole files, with their footers, page headers, codecs and logical types. */
class ParquetFileFuzzTest extends FuzzTarget {
  /** A page may take 128 MB, and the file is read twice if it brings columns. */
  private static final Caps CAPS = Caps.ofMegabytes(2 * 128 + 32);

  private static final String PLAIN = "optional int64 a; repeated binary b;";
  private static final MessageType PLAIN_SCHEMA = ParquetFiles.schema(PLAIN);
  private static final List<String> TYPED =
      List.of(
          "required int32 a (DECIMAL(5,2)); optional binary b (DECIMAL(40,2)); optional int96 c;",
          "optional int64 a (TIMESTAMP(NANOS,true)); required int32 b (TIME(MILLIS,true));",
          "required int32 a (INTEGER(8,false)); optional fixed_len_byte_array(16) b (UUID);",
          """
          optional group m (MAP) {
            repeated group key_value { required binary key (STRING); optional int32 value (DATE); }
          }""");
  private static final String PANDAS =
      """
      {"index_columns":[{"kind":"range","name":"i","start":0,"stop":4,"step":1}],\
      "columns":[{"name":"v","numpy_type":"period[M]"}]}""";

  @Override
  protected List<byte[]> seeds() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    for (String codec : List.of("UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD", "LZ4_RAW")) {
      var version = seeds.size() % 2 == 0 ? PARQUET_1_0 : PARQUET_2_0;
      var name = CompressionCodecName.valueOf(codec);
      seeds.add(
          seed(PLAIN, writer -> writer.withCompressionCodec(name).withWriterVersion(version)));
    }
    for (String fields : TYPED) {
      seeds.add(seed(fields, writer -> writer));
    }
    var arrow = new Schema(List.of(Field.nullable("v", new ArrowType.Duration(TimeUnit.SECOND))));
    for (Map<String, String> metadata :
        List.of(
            Map.of("pandas", PANDAS),
            Map.of(
                "ARROW:schema", Base64.getEncoder().encodeToString(arrow.serializeAsMessage())))) {
      seeds.add(seed("optional int64 v;", writer -> writer.withExtraMetaData(metadata)));
    }
    return seeds;
  }

  /** Without checksums, which would keep a change from the decoders. */
  private static byte[] seed(String fields, UnaryOperator<ExampleParquetWriter.Builder> settings)
      throws IOException {
    return ParquetFiles.write(
        writer ->
            settings.apply(
                writer
                    .withPageWriteChecksumEnabled(false)
                    .withStatisticsEnabled(false)
                    .withSizeStatisticsEnabled(false)),
        fields,
        4,
        SampleRows::fill);
  }

  @Override
  protected int mutants() {
    return 300;
  }

  @Override
  protected Outcome check(FuzzInput input) throws Exception {
    byte[] bytes = input.rest();
    return FuzzedFile.read(
        () -> new Table(Format.PARQUET, "maxRecordSize", "64k"),
        "a.parquet",
        bytes,
        CAPS,
        (table, file, rows) -> {
          StockRows.of(bytes, ParquetFileFuzzTest::isPlain)
              .ifPresent(theirs -> assertThat(rows).isEqualTo(theirs));
          return FuzzedFile.sameInParts(table, file, rows);
        });
  }

  private static boolean isPlain(FileMetaData footer) {
    return footer.getSchema().toString().equals(PLAIN_SCHEMA.toString())
        && footer.getKeyValueMetaData().size() == 1
        && footer.getKeyValueMetaData().containsKey("writer.model.name");
  }
}
