package io.kelpline.formats.orc;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.core.options.Options;
import io.kelpline.formats.Format;
import io.kelpline.formats.MemoryFile;
import io.kelpline.formats.Table;
import io.kelpline.formats.limit.Limits;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

public class OrcTest {
  private static final String YEAR_ONE_FROM_ARROW =
      "T1JDCgYSBAgBUAAKFAoCAAASDggBOggI8+RXEPPkV1AAbgAV8nMKBggGEAAYCAoGCAYQARgWCgYIARABGAUSBAgAEAASBAgCEAAaA0dNVAoWCgQIAVAACg4IAToICPPkVxDz5FdQAAgDEEwaCggDEB4YBSApKAEiEAgMEgEBGgNkYXkgACgAMAAiCAgPIAAoADAAMAE6BAgBUAA6DggBOggI8+RXEPPkV1AAQJBOSAFiBTIuMi4yCFAQABiAgAQiAgAMKBgwBoL0AwNPUkMX";

  @TempDir Path folder;
  private final Table table = new Table(Format.ORC);

  /** Writes one row to each stripe. */
  static byte[] write(
      Path folder,
      String type,
      CompressionKind codec,
      int rows,
      BiConsumer<ColumnVector[], Integer> fill)
      throws IOException {
    TypeDescription schema = TypeDescription.fromString(type);
    Path file = folder.resolve("written");
    Configuration configuration = new Configuration(false);
    try (RawLocalFileSystem disk = new RawLocalFileSystem()) {
      disk.initialize(folder.toUri(), configuration);
      OrcFile.WriterOptions options =
          OrcFile.writerOptions(configuration)
              .fileSystem(disk)
              .overwrite(true)
              .setSchema(schema)
              .compress(codec)
              .useUTCTimestamp(true);
      try (Writer writer =
          OrcFile.createWriter(new org.apache.hadoop.fs.Path(file.toUri()), options)) {
        for (int i = 0; i < rows; i++) {
          VectorizedRowBatch batch = schema.createRowBatch();
          batch.size = 1;
          fill.accept(batch.cols, i);
          writer.addRowBatch(batch);
          writer.writeIntermediateFooter();
        }
      }
    }
    return Files.readAllBytes(file);
  }

  public static byte[] numbers(Path folder, CompressionKind codec, int rows) throws IOException {
    return write(folder, "struct<id:int>", codec, rows, (columns, i) -> set(columns[0], i));
  }

  private static void set(ColumnVector column, long value) {
    ((LongColumnVector) column).vector[0] = value;
  }

  private static void setTime(ColumnVector column, long millis, int nanos) {
    ((TimestampColumnVector) column).time[0] = millis;
    ((TimestampColumnVector) column).nanos[0] = nanos;
  }

  @ParameterizedTest
  @EnumSource(names = {"NONE", "ZLIB", "SNAPPY", "LZO", "LZ4", "ZSTD"})
  void everyCodecLoads(CompressionKind codec) throws IOException {
    assertThat(table.load(numbers(folder, codec, 2))).containsExactly("id=0", "id=1");
  }

  @Test
  void typesKeepTheirMeaning() throws IOException {
    byte[] file =
        write(
            folder,
            "struct<b:boolean,d:decimal(6,2),day:date,local:timestamp,at:timestamp with local time zone,l:array<string>,m:map<int,double>,s:struct<n:tinyint>,none:int>",
            CompressionKind.NONE,
            1,
            (columns, i) -> {
              set(columns[0], 1);
              ((DecimalColumnVector) columns[1]).vector[0].setFromLongAndScale(-15, 1);
              set(columns[2], 1);
              setTime(columns[3], 1000, 0);
              setTime(columns[4], 2000, 1);
              ListColumnVector list = (ListColumnVector) columns[5];
              list.lengths[0] = 1;
              ((BytesColumnVector) list.child).setVal(0, "é".getBytes(StandardCharsets.UTF_8));
              MapColumnVector map = (MapColumnVector) columns[6];
              map.lengths[0] = 1;
              set(map.keys, 3);
              ((DoubleColumnVector) map.values).vector[0] = 0.5;
              set(((StructColumnVector) columns[7]).fields[0], -4);
              columns[8].noNulls = false;
              columns[8].isNull[0] = true;
            });
    assertThat(table.load(file))
        .containsExactly(
            "b=true d=-1.5 day=1970-01-02 local=1970-01-01T00:00:01 at=1970-01-01T00:00:02Z l=[é] m=[3]->[0.5] s={n=-4} rescued={'at':'1970-01-01T00:00:02.000000001Z'}");
  }

  @Test
  void negativeNanosecondsAsArrowWritesThemCountOnce() {
    OrcRecords records =
        new OrcRecords(
            TypeDescription.fromString("struct<at:timestamp>"),
            false,
            Limits.of(Options.defaults()));
    VectorizedRowBatch batch = TypeDescription.fromString("struct<at:timestamp>").createRowBatch();
    setTime(batch.cols[0], -10_250, -250_000_000);
    assertThat(records.row(batch, 0)).containsExactly(-10_250_000L);
  }

  @Test
  void oldDatesAreReadInTheCalendarOfTheirWriter() throws IOException {
    assertThat(
            table.load(
                write(
                    folder,
                    "struct<day:date>",
                    CompressionKind.NONE,
                    1,
                    (columns, i) -> set(columns[0], -719_164))))
        .containsExactly("day=0001-01-01");
    assertThat(table.load(Base64.getDecoder().decode(YEAR_ONE_FROM_ARROW)))
        .containsExactly("day=0001-01-01");
  }

  @Test
  void partsFollowStripes() throws IOException {
    MemoryFile file = new MemoryFile("a.orc", numbers(folder, CompressionKind.ZLIB, 4));
    assertThat(table.reader().split(file, 1)).hasSize(4);
    assertThat(table.loadInParts(file, 1)).containsExactly("id=0", "id=1", "id=2", "id=3");
  }

  @Test
  void aCutFileFails() throws IOException {
    byte[] file = numbers(folder, CompressionKind.ZLIB, 1);
    for (int length : List.of(3, 20, file.length - 1)) {
      assertThat(table.failure(Arrays.copyOf(file, length))).contains("ORC", "cut short");
    }
  }
}
