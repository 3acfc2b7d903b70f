package io.kelpline.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/**
 * A folder with one large file. Unless it is an export, it repeats a block of rows far longer than
 * any codec's window.
 */
record LargeInput(Path folder, long rows, double megabytes) {
  /** The column {@code file} of all its rows. */
  static final long FILE_NUMBER = 0;

  /** That of the one row which a later export adds. */
  static final long LATER = 1;

  private static final int BLOCK_ROWS = 100_000;
  private static final MessageType COLUMNS =
      MessageTypeParser.parseMessageType(
          """
          message event {
            optional int64 file; optional int64 id; optional binary customer (STRING);
            optional double amount; optional binary country (STRING); optional binary note (STRING);
          }""");

  /** Of at least this size. */
  static LargeInput of(Inputs inputs, String format, int megabytes)
      throws IOException, InterruptedException {
    String name = "events." + format;
    Path block =
        inputs
            .folder("block-" + format, folder -> writeBlock(format, folder.resolve(name)))
            .resolve(name);
    long blocks = megabytes * 1_000_000L / Files.size(block) + 1;
    Path folder =
        inputs.folder(
            format + "-" + megabytes, empty -> repeat(format, block, blocks, empty.resolve(name)));
    return new LargeInput(folder, blocks * BLOCK_ROWS, Lab.bytesIn(folder) / 1e6);
  }

  /** One gzip member, which cannot be split, of at least this size unpacked. */
  static LargeInput gzippedJson(Inputs inputs, int megabytes)
      throws IOException, InterruptedException {
    byte[] block = Events.json(FILE_NUMBER, BLOCK_ROWS);
    long blocks = megabytes * 1_000_000L / block.length + 1;
    Path folder =
        inputs.folder(
            "gzip-" + megabytes,
            empty -> {
              Path file = empty.resolve("events.json.gz");
              try (var out = new GZIPOutputStream(Files.newOutputStream(file), 1 << 16)) {
                for (long i = 0; i < blocks; i++) {
                  out.write(block);
                }
              }
            });
    return new LargeInput(folder, blocks * BLOCK_ROWS, Lab.bytesIn(folder) / 1e6);
  }

  /**
   * JSON in which no row comes twice. The later one begins with a row of the file {@link #LATER}.
   */
  static LargeInput export(Inputs inputs, int megabytes, boolean later)
      throws IOException, InterruptedException {
    long rows = megabytes * 1_000_000L / Events.json(FILE_NUMBER, 1).length;
    Path folder =
        inputs.folder(
            (later ? "later-export-" : "export-") + megabytes,
            empty -> {
              try (Writer out = Files.newBufferedWriter(empty.resolve("export.json"))) {
                out.write(later ? new Events(LATER).next().json() : "");
                var events = new Events(FILE_NUMBER);
                for (long row = 0; row < rows; row++) {
                  out.write(events.next().json());
                }
              }
            });
    return new LargeInput(folder, later ? rows + 1 : rows, Lab.bytesIn(folder) / 1e6);
  }

  Path file() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.findFirst().orElseThrow();
    }
  }

  private static void writeBlock(String format, Path file) throws IOException {
    Stream<Events.Event> events = Stream.generate(new Events(FILE_NUMBER)::next).limit(BLOCK_ROWS);
    if (!format.equals("parquet")) {
      Files.writeString(
          file,
          events
              .map(format.equals("csv") ? Events.Event::csv : Events.Event::json)
              .collect(Collectors.joining()));
      return;
    }
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withType(COLUMNS)
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .build()) {
      for (Events.Event event : events.toList()) {
        writer.write(
            new SimpleGroup(COLUMNS)
                .append("file", event.file())
                .append("id", event.id())
                .append("customer", event.customer())
                .append("amount", event.amount())
                .append("country", event.country())
                .append("note", event.note()));
      }
    }
  }

  private static void repeat(String format, Path block, long times, Path file) throws IOException {
    if (format.equals("parquet")) {
      try (var writer =
          new ParquetFileWriter(
              new LocalOutputFile(file),
              COLUMNS,
              ParquetFileWriter.Mode.CREATE,
              ParquetWriter.DEFAULT_BLOCK_SIZE,
              0,
              null,
              org.apache.parquet.column.ParquetProperties.builder().build())) {
        writer.start();
        for (long i = 0; i < times; i++) {
          // Parquet's own local file would be copied a byte at a time.
          writer.appendFile(
              HadoopInputFile.fromPath(
                  new org.apache.hadoop.fs.Path(block.toUri()), new Configuration()));
        }
        writer.end(Map.of());
      }
      return;
    }
    byte[] bytes = Files.readAllBytes(block);
    try (OutputStream out = Files.newOutputStream(file)) {
      if (format.equals("csv")) {
        out.write(Events.CSV_HEADER.getBytes(UTF_8));
      }
      for (long i = 0; i < times; i++) {
        out.write(bytes);
      }
    }
  }
}
