package io.kelpline.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import io.kelpline.formats.avro.AvroTest;
import io.kelpline.formats.codec.BulkInputStream;
import io.kelpline.formats.orc.OrcTest;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.orc.CompressionKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class OutageTest {
  private record Sample(Format format, String name, ByteBuffer bytes) {}

  @TempDir static Path folder;

  static Stream<Sample> samples() throws IOException {
    byte[] json = "{\"id\":1}\n{\"id\":2}\n".getBytes(StandardCharsets.UTF_8);
    byte[] avro = AvroTest.numbers("deflate", 2);
    return Stream.of(
        sample(Format.CSV, "a.csv", "id\n1\n2\n".getBytes(StandardCharsets.UTF_8)),
        sample(Format.JSON, "a.json", json),
        sample(Format.JSON, "a.json.gz", Archives.gzip(json)),
        sample(Format.JSON, "a.json.zst", Zstd.compress(json)),
        sample(
            Format.TEXT,
            "a.bz2",
            Archives.pack(json, out -> new BZip2CompressorOutputStream(out, 1))),
        sample(Format.JSON, "a.json.gz.gz", Archives.gzip(Archives.gzip(json))),
        sample(Format.JSON, "a.log", json),
        sample(
            Format.JSON, "a.zip", Archives.zip("a.json", json, "b.json.gz", Archives.gzip(json))),
        sample(Format.JSON, "a.zip.gz", Archives.gzip(Archives.zip("a.json", json))),
        sample(
            Format.AVRO,
            "a.tgz",
            Archives.gzip(Archives.tar("a.zip", Archives.zip("a.avro", avro)))),
        sample(Format.BINARY_FILE, "a", json),
        sample(Format.AVRO, "a.avro", avro),
        sample(Format.AVRO, "a.avro.gz", Archives.gzip(avro)),
        sample(Format.ORC, "a.orc", OrcTest.numbers(folder, CompressionKind.ZLIB, 2)));
  }

  private static Sample sample(Format format, String name, byte[] bytes) {
    return new Sample(format, name, ByteBuffer.wrap(bytes));
  }

  /**
   * Fails once, on the read that would deliver byte number {@code at} of all that are asked for.
   */
  private static MemoryFile failing(Sample sample, long at, IOException failure) {
    long[] left = {at};
    return new MemoryFile(sample.name(), content(sample)) {
      @Override
      public InputStream open(long from, long to) {
        InputStream in = super.open(from, to);
        return new BulkInputStream() {
          @Override
          public int read(byte[] into, int offset, int length) throws IOException {
            if (left[0]-- == 0) {
              throw failure;
            }
            return in.read(into, offset, Math.min(length, 1));
          }

          @Override
          public void close() throws IOException {
            in.close();
          }
        };
      }
    };
  }

  private static byte[] content(Sample sample) {
    byte[] bytes = new byte[sample.bytes().capacity()];
    sample.bytes().get(0, bytes);
    return bytes;
  }

  private static RowReader readerFor(Sample sample) {
    Table table = new Table(sample.format());
    MemoryFile file = new MemoryFile(sample.name(), content(sample));
    assertThat(table.load(file)).isNotEmpty();
    assertThat(file.unfinished).isZero();
    return table.reader();
  }

  @ParameterizedTest
  @MethodSource("samples")
  void theStoresFailureReachesTheCallerAsItIs(Sample sample) {
    RowReader reader = readerFor(sample);
    // An EOFException is what parsers most like to swallow.
    IOException outage = new EOFException("the connection closed");
    for (int at = 0; at < sample.bytes().capacity(); at++) {
      MemoryFile file = failing(sample, at, outage);
      assertThatThrownBy(() -> reader.read(file, new Part(0, file.size()), Drift.FULL, row -> {}))
          .isSameAs(outage);
      assertThat(file.unclosed).isNotPositive();
    }
    if (sample.format() != Format.BINARY_FILE && !Format.isArchive(sample.name())) {
      assertThatThrownBy(() -> reader.split(failing(sample, 0, outage), 1)).isSameAs(outage);
    }
  }

  @ParameterizedTest
  @MethodSource("samples")
  void theSinksFailureReachesTheCallerAsItIs(Sample sample) {
    RowReader reader = readerFor(sample);
    MemoryFile file = new MemoryFile(sample.name(), content(sample));
    for (Exception failure :
        List.of(
            new IOException("disk full"),
            new IllegalStateException("NOT NULL"),
            new com.fasterxml.jackson.core.JsonParseException("not the file's"))) {
      RowSink sink = row -> ExceptionUtils.asRuntimeException(failure);
      assertThatThrownBy(() -> reader.read(file, new Part(0, file.size()), Drift.FULL, sink))
          .isSameAs(failure);
    }
  }

  @Test
  void aFaultWithinAReaderFailsTheFileButCancellationPasses() {
    Table table = new Table(Format.CSV);
    assertThat(table.failure(throwingInTheReader(new NumberFormatException("odd"))))
        .contains("NumberFormatException: odd");
    assertThat(table.failure(throwingInTheReader(new StackOverflowError()))).contains("report");
    assertThat(table.failure(throwingInTheReader(new EOFException()))).contains("report");
    Exception stop = new CancellationException();
    assertThatThrownBy(() -> table.read(throwingInTheReader(stop))).isSameAs(stop);
  }

  @ParameterizedTest
  @MethodSource("samples")
  void runningOutOfMemoryIsLeftToTheCaller(Sample sample) {
    Error full = new OutOfMemoryError("by another file");
    MemoryFile file =
        new MemoryFile(sample.name(), content(sample)) {
          @Override
          public InputStream open(long from, long to) {
            throw full;
          }
        };
    RowReader reader = readerFor(sample);
    assertThatThrownBy(() -> reader.read(file, new Part(0, file.size()), Drift.FULL, row -> {}))
        .isSameAs(full);
  }

  /** A file's name is asked for by the reader, and is not guarded as its bytes are. */
  private static MemoryFile throwingInTheReader(Throwable fault) {
    return new MemoryFile("a.csv", "id\n1\n") {
      @Override
      public String path() {
        throw ExceptionUtils.asRuntimeException(fault);
      }
    };
  }
}
