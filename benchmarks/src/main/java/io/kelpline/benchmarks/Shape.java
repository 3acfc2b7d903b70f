package io.kelpline.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdOutputStream;
import io.kelpline.core.options.Options;
import java.io.BufferedOutputStream;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZOutputStream;
import org.xerial.snappy.SnappyFramedOutputStream;

/**
 * A large file, whose schema each side has to find for itself. The first four are the usual ones.
 */
enum Shape {
  CSV("orders.csv", 4_000_000),
  JSON("clicks.json", 1_200_000),
  GZIP("clicks.json.gz", 1_200_000),
  PARQUET("clicks.parquet", 4_000_000),
  WIDE_CSV("wide.csv", 60_000),
  WIDE_JSON("wide.json", 30_000),
  DEEP_JSON("deep.json", 300_000),
  READINGS("readings.json", 1_000_000),
  PROSE("prose.csv", 300_000),
  GERMAN("german.csv", 2_000_000),
  PARTITIONS("orders.csv", 2_000_000),
  ZSTD("clicks.json.zst", 600_000),
  LZ4("clicks.json.lz4", 600_000),
  SNAPPY("clicks.json.sz", 600_000),
  BZIP2("clicks.json.bz2", 100_000),
  XZ("clicks.json.xz", 200_000),
  ORC("clicks.orc", 1_000_000),
  AVRO("events.avro", 3_000_000);

  private final String file;
  private final int rows;

  Shape(String file, int rows) {
    this.file = file;
    this.rows = rows;
  }

  String file() {
    return file;
  }

  int rows() {
    return rows;
  }

  boolean isUsual() {
    return compareTo(PARQUET) <= 0;
  }

  /** It makes 648 partitions, whose rows come in no order. */
  @Nullable String partitionBy() {
    return this == PARTITIONS ? "city, status, quantity" : null;
  }

  Options options() {
    Options typed = Kelpline.EAGER.with("inferColumnTypes", "true");
    String partitionBy = partitionBy();
    return this == GERMAN
        ? typed.with("locale", "de-DE").with("timestampFormat", "dd.MM.yyyy HH:mm:ss")
        : partitionBy == null ? typed : typed.with("partitionBy", partitionBy);
  }

  /** With %s for the files. Null if DuckDB cannot read it without an extension. */
  @Nullable String duckDbReader() {
    return switch (this) {
      case CSV, WIDE_CSV, PARTITIONS -> "read_csv('%s')";
      // In parallel it takes a line break within a cell for the end of a row, and fails.
      case PROSE -> "read_csv('%s', parallel=false)";
      case GERMAN ->
          "read_csv('%s', decimal_separator=',', timestampformat='%%d.%%m.%%Y %%H:%%M:%%S')";
      // Or it takes so many keys for those of a map.
      case WIDE_JSON -> "read_ndjson('%s', map_inference_threshold=-1)";
      case JSON, GZIP, DEEP_JSON, READINGS, ZSTD -> "read_ndjson('%s')";
      case PARQUET -> "read_parquet('%s')";
      case LZ4, SNAPPY, BZIP2, XZ, ORC, AVRO -> null;
    };
  }

  /** A folder with the file. */
  Path input(Inputs inputs, int count) {
    return inputs.path(file + "-" + count);
  }

  void makeInput(Lab lab, DuckDb duckDb, int count) throws IOException, InterruptedException {
    lab.inputs()
        .folder(file + "-" + count, folder -> write(folder.resolve(file), count, lab, duckDb));
  }

  private void write(Path to, int count, Lab lab, DuckDb duckDb) throws IOException {
    var odd = new OddRows();
    switch (this) {
      case CSV, PARTITIONS -> writeText(to, Orders.HEADER, new Orders()::next, count);
      case JSON, GZIP, ZSTD, LZ4, SNAPPY, BZIP2, XZ -> writeText(to, "", new Clicks()::next, count);
      case WIDE_CSV -> writeText(to, OddRows.wideHeader(), odd::wideCsv, count);
      case WIDE_JSON -> writeText(to, "", odd::wideJson, count);
      case DEEP_JSON -> writeText(to, "", odd::deep, count);
      case READINGS -> writeText(to, "", odd::readings, count);
      case PROSE -> writeText(to, "author,title,body\n", odd::prose, count);
      case GERMAN -> writeText(to, "Nr;Zeit;Betrag;Ort\n", odd::german, count);
      case AVRO -> writeAvro(to, count);
      case PARQUET, ORC -> {
        Path text = lab.newFolder().resolve("clicks.json");
        JSON.writeText(text, "", new Clicks()::next, count);
        if (this == PARQUET) {
          duckDb.toSnappyParquet(text, to);
        } else {
          writeOrc(text, to, lab);
        }
        Files.delete(text);
      }
    }
  }

  private void writeText(Path to, String head, Supplier<String> lines, int count)
      throws IOException {
    try (Writer text =
        new BufferedWriter(new OutputStreamWriter(packed(Files.newOutputStream(to)), UTF_8))) {
      text.write(head);
      for (int row = 0; row < count; row++) {
        text.write(lines.get());
      }
    }
  }

  private OutputStream packed(OutputStream out) throws IOException {
    return switch (this) {
      case GZIP -> new GZIPOutputStream(out, 1 << 16);
      case ZSTD -> new ZstdOutputStream(out);
      case LZ4 -> new LZ4FrameOutputStream(out);
      case SNAPPY -> new SnappyFramedOutputStream(out);
      case BZIP2 -> new BZip2CompressorOutputStream(new BufferedOutputStream(out));
      case XZ -> new XZOutputStream(out, new LZMA2Options(1));
      default -> out;
    };
  }

  private static void writeOrc(Path jsonLines, Path to, Lab lab) throws IOException {
    Path folder = lab.newFolder().resolve("orc");
    try (var spark = new FileSource(lab)) {
      spark.session().read().json(jsonLines.toString()).coalesce(1).write().orc(folder.toString());
    }
    try (Stream<Path> files = Files.list(folder)) {
      Files.move(
          files.filter(file -> file.toString().endsWith(".orc")).findAny().orElseThrow(), to);
    }
  }

  private static void writeAvro(Path to, int count) throws IOException {
    var schema =
        SchemaBuilder.record("event")
            .fields()
            .requiredLong("id")
            .optionalString("customer")
            .optionalDouble("amount")
            .optionalString("country")
            .optionalString("note")
            .endRecord();
    var events = new Events(0);
    try (var out = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>(schema))) {
      out.setCodec(CodecFactory.snappyCodec()).create(schema, to.toFile());
      for (int row = 0; row < count; row++) {
        Events.Event event = events.next();
        out.append(
            new GenericRecordBuilder(schema)
                .set("id", event.id())
                .set("customer", event.customer())
                .set("amount", event.amount())
                .set("country", event.country())
                .set("note", event.note())
                .build());
      }
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
