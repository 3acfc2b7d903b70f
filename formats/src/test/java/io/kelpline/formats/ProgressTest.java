package io.kelpline.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.kelpline.formats.avro.AvroTest;
import java.io.EOFException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ProgressTest {
  static Stream<Arguments> workWithoutRows() throws IOException {
    byte[] blank = "\n".repeat(1 << 20).getBytes(StandardCharsets.UTF_8);
    return Stream.of(
        arguments(Format.JSON, new MemoryFile("new-columns", "{\"a\":1}\n".repeat(2_000))),
        arguments(Format.JSON, new MemoryFile("blank.gz", Archives.gzip(blank))),
        arguments(Format.PARQUET, new MemoryFile("unpacked.gz", Archives.gzip(blank))),
        arguments(Format.AVRO, new MemoryFile("blocks", AvroTest.numbers("null", 2))),
        arguments(
            Format.AVRO, new MemoryFile("copy.gz", Archives.gzip(AvroTest.numbers("null", 0)))));
  }

  @ParameterizedTest(name = "{index}: {0}")
  @MethodSource("workWithoutRows")
  void theSinkHearsOfItAndCanEndTheRead(Format format, MemoryFile file) {
    IOException stop = new EOFException("given up");
    RowSink sink =
        new RowSink() {
          @Override
          public void accept(@Nullable Object[] row) {
            throw new AssertionError("a row came");
          }

          @Override
          public void progressed() throws IOException {
            throw stop;
          }
        };
    RowReader reader = new Table(format).reader();
    assertThatThrownBy(() -> reader.read(file, new Part(0, file.size()), Drift.FULL, sink))
        .isSameAs(stop);
    assertThat(file.unclosed).isNotPositive();
  }
}
