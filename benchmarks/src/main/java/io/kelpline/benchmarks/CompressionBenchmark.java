package io.kelpline.benchmarks;

import com.github.luben.zstd.ZstdOutputStream;
import io.airlift.compress.lzo.LzopCodec;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import io.kelpline.formats.codec.Codec;
import io.kelpline.notifier.Topic;
import io.kelpline.tables.storage.IoCounters;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.xerial.snappy.SnappyFramedOutputStream;

/** The same rows with no compression at all, and then with one codec in one place. */
final class CompressionBenchmark {
  private static final int ROWS_PER_FILE = 200;
  private static final String SECONDS = "seconds to load";
  private static final Options NONE =
      Kelpline.EAGER
          .with("kafka.compression.type", "none")
          .with("checkpointCompression", "none")
          .with("compression", "none");

  private interface Packer {
    OutputStream pack(OutputStream out) throws IOException;
  }

  private record Packing(String name, String extension, Codec reader, Packer packer) {}

  private static final List<Packing> PACKINGS =
      List.of(
          new Packing("gzip", ".gz", Codec.GZIP, GZIPOutputStream::new),
          new Packing("snappy", ".sz", Codec.SNAPPY, SnappyFramedOutputStream::new),
          new Packing(
              "lz4",
              ".lz4",
              Codec.LZ4,
              out -> new LZ4FrameOutputStream(out, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB)),
          new Packing("zstd", ".zst", Codec.ZSTD, ZstdOutputStream::new),
          new Packing("lzo", ".lzo", Codec.LZOP, out -> new LzopCodec().createOutputStream(out)));

  private CompressionBenchmark() {}

  static void run(Comparison run) throws Exception {
    int files = run.sized(1_000, 5_000);
    run.trial(
        "4g",
        lab -> {
          try (var kelpline = new Kelpline()) {
            measure(lab, kelpline, files);
          }
        });
    run.chart(SECONDS, "input MB read", "output MB written", "checkpoint MB written", "topic MB");
  }

  private static void measure(Lab lab, Kelpline kelpline, int files) throws Exception {
    Path plain = input(lab, files, "", out -> out);
    long rows = (long) files * ROWS_PER_FILE;
    for (int warmUp = 0; warmUp < 3; warmUp++) {
      kelpline.once(Kelpline.spec(plain.toString(), lab.newFolder(), Kelpline.EAGER), rows);
    }
    load(lab, kelpline, "none", plain, NONE, rows);
    for (Packing packing : PACKINGS) {
      timeCodec(lab, packing);
      Path packed = input(lab, files, packing.extension(), packing.packer());
      load(lab, kelpline, "input " + packing.name(), packed, NONE, rows);
    }
    for (String codec : List.of("gzip", "snappy", "lz4", "zstd")) {
      Options intermediate =
          NONE.with("kafka.compression.type", codec)
              // RocksDB has no gzip.
              .with("checkpointCompression", codec.equals("gzip") ? "none" : codec);
      load(lab, kelpline, "intermediate " + codec, plain, intermediate, rows);
      load(lab, kelpline, "output " + codec, plain, NONE.with("compression", codec), rows);
    }
  }

  private static Path input(Lab lab, int files, String extension, Packer packer) throws Exception {
    return lab.inputs()
        .folder(
            "medium-" + files + extension,
            folder -> {
              for (int file = 0; file < files; file++) {
                Path path = folder.resolve(Inputs.smallFileName(file) + extension);
                Files.write(path, pack(Events.json(file, ROWS_PER_FILE), packer));
              }
            });
  }

  private static byte[] pack(byte[] bytes, Packer packer) throws IOException {
    var packed = new ByteArrayOutputStream();
    try (OutputStream out = packer.pack(packed)) {
      out.write(bytes);
    }
    return packed.toByteArray();
  }

  /** On one thread, the best of three. */
  private static void timeCodec(Lab lab, Packing packing) throws IOException {
    byte[] bytes = Events.json(0, 50_000);
    double packs = 0;
    double unpacks = 0;
    for (int round = 0; round < 3; round++) {
      long start = System.nanoTime();
      byte[] packed = pack(bytes, packing.packer());
      packs = Math.max(packs, bytes.length / 1e6 / Lab.secondsSince(start));
      start = System.nanoTime();
      try (InputStream in = packing.reader().open(new ByteArrayInputStream(packed))) {
        long length = in.transferTo(OutputStream.nullOutputStream());
        unpacks = Math.max(unpacks, length / 1e6 / Lab.secondsSince(start));
      }
    }
    lab.record(Kelpline.NAME, "input " + packing.name(), "compress MB/s", packs);
    lab.record(Kelpline.NAME, "input " + packing.name(), "decompress MB/s", unpacks);
  }

  private static void load(
      Lab lab, Kelpline kelpline, String scenario, Path source, Options options, long rows)
      throws IOException {
    Kelpline.Loaded loaded;
    try (Topic topic = kelpline.newTopic(options)) {
      loaded =
          kelpline.once(
              Kelpline.spec(source.toString(), lab.newFolder(), options), rows, Optional.of(topic));
      lab.record(Kelpline.NAME, scenario, "topic MB", kelpline.bytesOf(topic) / 1e6);
    }
    lab.record(Kelpline.NAME, scenario, SECONDS, loaded.seconds());
    for (IoCounters io : loaded.io()) {
      String purpose = Option.spelling(io.purpose());
      lab.record(Kelpline.NAME, scenario, purpose + " MB read", io.total().bytesRead() / 1e6);
      lab.record(Kelpline.NAME, scenario, purpose + " MB written", io.total().bytesWritten() / 1e6);
    }
  }
}
