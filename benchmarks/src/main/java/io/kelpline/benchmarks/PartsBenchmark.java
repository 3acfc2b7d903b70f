package io.kelpline.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import io.kelpline.columns.RowBatch;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.formats.Drift;
import io.kelpline.formats.FileBytes;
import io.kelpline.formats.Format;
import io.kelpline.formats.Part;
import io.kelpline.formats.Phase;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.RowReader;
import io.kelpline.formats.RowSink;
import io.kelpline.formats.Schemas;
import io.kelpline.formats.codec.Codec;
import io.kelpline.tables.Compression;
import io.kelpline.tables.catalog.Tables;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.RowWriter;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.execution.datasources.parquet.ParquetWriteSupport;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** What each piece of Kelpline's own code earns over the library that it replaces, on one core. */
final class PartsBenchmark {
  private static final String LIBRARY = "The library";
  private static final String MILLIS = "ms";
  private static final String JSON = "JSON, or Jackson under the same rules";
  private static final String CSV = "CSV into columns of text, or univocity into strings";
  private static final String WRITE = "writing Parquet, or Spark's writer";
  private static final String READ = "reading Parquet, or Parquet's record reader";
  private static final String LZ4 = "lz4, or Commons Compress";
  private static final Options OPTIONS = Options.defaults();

  private final Lab lab;
  private final int rows;

  private PartsBenchmark(Lab lab, int rows) {
    this.lab = lab;
    this.rows = rows;
  }

  static void run(Comparison run) throws Exception {
    int rows = run.sized(50_000, 200_000);
    run.trial("4g", lab -> new PartsBenchmark(lab, rows).measure());
    for (String part : List.of(JSON, CSV, WRITE, READ, LZ4)) {
      run.target(
          Target.atLeast(
              1,
              "the library's time over ours, " + part,
              run.ratio(LIBRARY, Kelpline.NAME, part, MILLIS)));
    }
    run.chart(MILLIS);
  }

  private void measure() throws Exception {
    String clicks = lines(new Clicks()::next);
    var json = new Source(Format.JSON, clicks.getBytes(UTF_8));
    // A trailing comma sends each record the way of the unusual ones.
    var unusual = new Source(Format.JSON, clicks.replace("}\n", ",}\n").getBytes(UTF_8));
    compare(JSON, json::count, unusual::count);

    var csv = new Source(Format.CSV, (Orders.HEADER + lines(new Orders()::next)).getBytes(UTF_8));
    compare(CSV, csv::count, () -> splitByUnivocity(csv.bytes) - 1);

    List<@Nullable Object[]> made = new ArrayList<>();
    var unused = json.read(made::add);
    compare(
        WRITE,
        () -> writeOurs(json.schema, made),
        () -> Outputs.rows(List.of(writeStock(json.schema, made))));

    Path stock = writeStock(json.schema, made);
    var parquet = new Source(Format.PARQUET, Files.readAllBytes(stock));
    compare(READ, parquet::count, () -> readStock(stock));

    var packed = new ByteArrayOutputStream();
    try (var out = new LZ4FrameOutputStream(packed)) {
      out.write(json.bytes);
    }
    byte[] lz4 = packed.toByteArray();
    compare(
        LZ4,
        () ->
            Codec.LZ4
                .open(new ByteArrayInputStream(lz4))
                .transferTo(OutputStream.nullOutputStream()),
        () ->
            new FramedLZ4CompressorInputStream(new ByteArrayInputStream(lz4))
                .transferTo(OutputStream.nullOutputStream()));
  }

  private String lines(Supplier<String> next) {
    return Stream.generate(next).limit(rows).collect(Collectors.joining());
  }

  /** Each side gives a count of what it has handled. */
  private void compare(String part, Callable<Long> ours, Callable<Long> library) throws Exception {
    for (int warmUp = 0; warmUp < 3; warmUp++) {
      checkState(ours.call().equals(library.call()), "The sides of %s disagree", part);
    }
    lab.record(Kelpline.NAME, part, MILLIS, Lab.medianOfThree(() -> millis(ours)));
    lab.record(LIBRARY, part, MILLIS, Lab.medianOfThree(() -> millis(library)));
  }

  private static double millis(Callable<Long> work) throws Exception {
    long start = System.nanoTime();
    var unused = work.call();
    return 1e3 * Lab.secondsSince(start);
  }

  private static long splitByUnivocity(byte[] csv) {
    var settings = new CsvParserSettings();
    settings.setReadInputOnSeparateThread(false);
    var parser = new CsvParser(settings);
    parser.beginParsing(new ByteArrayInputStream(csv), UTF_8);
    long count = 0;
    while (parser.parseNext() != null) {
      count++;
    }
    return count;
  }

  private long writeOurs(StructType schema, List<@Nullable Object[]> made) throws IOException {
    Path folder = lab.newFolder();
    Location table = Location.parse("TABLE", folder.toString());
    Configuration hadoop = HadoopSettings.of(OPTIONS);
    var layout = Tables.open(table, OPTIONS, hadoop).newLayout(schema, List.of());
    try (var writer = new RowWriter(new DataFiles(table, hadoop, layout, Compression.ZSTD))) {
      for (@Nullable Object[] row : made) {
        writer.write(row);
      }
      var unused = writer.finish();
    }
    return Outputs.rows(Outputs.plain(folder));
  }

  private Path writeStock(StructType schema, List<@Nullable Object[]> made) throws IOException {
    Path file = lab.newFolder().resolve("stock.parquet");
    try (ParquetWriter<InternalRow> writer = new StockWriter(file, schema).build()) {
      for (@Nullable Object[] row : made) {
        writer.write(new GenericInternalRow(row));
      }
    }
    return file;
  }

  private static long readStock(Path file) throws IOException {
    long count = 0;
    try (var reader =
        ParquetReader.builder(new GroupReadSupport(), new org.apache.hadoop.fs.Path(file.toUri()))
            .withConf(Outputs.HADOOP)
            .build()) {
      while (reader.read() != null) {
        count++;
      }
    }
    return count;
  }

  private static final class StockWriter extends ParquetWriter.Builder<InternalRow, StockWriter> {
    StockWriter(Path file, StructType schema) {
      super(new LocalOutputFile(file));
      var settings = new Configuration(false);
      ParquetWriteSupport.setSchema(schema, settings);
      settings.set(SQLConf.PARQUET_WRITE_LEGACY_FORMAT().key(), "false");
      settings.set(SQLConf.PARQUET_OUTPUT_TIMESTAMP_TYPE().key(), "TIMESTAMP_MICROS");
      settings.set(SQLConf.PARQUET_FIELD_ID_WRITE_ENABLED().key(), "true");
      settings.set(SQLConf.PARQUET_ANNOTATE_VARIANT_LOGICAL_TYPE().key(), "false");
      settings.set("parquet.compression.codec.zstd.level", "1");
      withConf(settings)
          .withCompressionCodec(CompressionCodecName.ZSTD)
          .withSizeStatisticsEnabled(false);
    }

    @Override
    protected StockWriter self() {
      return this;
    }

    @Override
    @SuppressWarnings("deprecation") // It is abstract all the same.
    protected WriteSupport<InternalRow> getWriteSupport(Configuration settings) {
      return new ParquetWriteSupport();
    }
  }

  /** A file in memory, with the schema that it gives a new table. */
  private static final class Source implements FileBytes {
    private final Format format;
    private final byte[] bytes;
    private final StructType schema;

    Source(Format format, byte[] bytes) throws IOException {
      this.format = format;
      this.bytes = bytes;
      StructType empty = Schemas.initial(OPTIONS);
      var first =
          (ReadResult.NeedsSchema)
              new RowReader(OPTIONS, format, empty, Phase.FIRST_BATCH)
                  .read(this, new Part(0, size()), Drift.SAMPLE, row -> {});
      schema = Schemas.merge(empty, List.of(first.wanted()), OPTIONS, format, Phase.FIRST_BATCH);
    }

    long count() throws IOException {
      return read(
          new RowSink() {
            @Override
            public void accept(@Nullable Object[] row) {}

            @Override
            public void acceptAll(RowBatch batch) {}
          });
    }

    long read(RowSink sink) throws IOException {
      var reader = new RowReader(OPTIONS, format, schema, Phase.LATER);
      return ((ReadResult.Rows) reader.read(this, new Part(0, size()), Drift.FULL, sink)).rows();
    }

    @Override
    public String path() {
      return "/" + relativePath();
    }

    @Override
    public String relativePath() {
      return "file";
    }

    @Override
    public long size() {
      return bytes.length;
    }

    @Override
    public Instant modifiedAt() {
      return Instant.EPOCH;
    }

    @Override
    public InputStream open(long from, long to) {
      return new ByteArrayInputStream(bytes, (int) from, (int) (to - from));
    }
  }
}
