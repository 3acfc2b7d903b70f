package io.kelpline.formats.orc;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import com.google.common.primitives.Bytes;
import io.kelpline.formats.Drift;
import io.kelpline.formats.Format;
import io.kelpline.formats.MemoryFile;
import io.kelpline.formats.Part;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.RowReader;
import io.kelpline.formats.Table;
import io.kelpline.testkit.fuzz.Caps;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.orc.OrcProto;
import org.apache.orc.OrcProto.ColumnEncoding;
import org.apache.orc.OrcProto.Stream;
import org.apache.orc.OrcUtils;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.SerializationUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that no writer makes, put together stream by stream. */
class OrcLimitTest {
  private static final int CHUNK = 1 << 20;
  private static final byte[] MAGIC = "ORC".getBytes(StandardCharsets.US_ASCII);

  private final Table table = new Table(Format.ORC, "maxRecordSize", "1m");
  private final ByteArrayOutputStream data = new ByteArrayOutputStream();
  private final OrcProto.StripeFooter.Builder stripe = OrcProto.StripeFooter.newBuilder();
  private final OrcProto.PostScript.Builder script =
      OrcProto.PostScript.newBuilder()
          .setCompression(OrcProto.CompressionKind.ZSTD)
          .setCompressionBlockSize(CHUNK);
  private Map<Integer, ColumnEncoding> encodings = Map.of();

  private static byte[] chunk(byte[] content) {
    byte[] packed = Zstd.compress(content);
    int header = packed.length << 1;
    return Bytes.concat(
        new byte[] {(byte) header, (byte) (header >> 8), (byte) (header >> 16)}, packed);
  }

  private static byte[] zeros(int chunks) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    byte[] one = chunk(new byte[CHUNK]);
    for (int i = 0; i < chunks; i++) {
      all.writeBytes(one);
    }
    return all.toByteArray();
  }

  /** Runs of 130 equal numbers, in the first version of ORC's run-length encoding. */
  private static byte[] runs(int runs, long value) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (int i = 0; i < runs; i++) {
      out.write(new byte[] {127, 0});
      new SerializationUtils().writeVulong(out, value);
    }
    return chunk(out.toByteArray());
  }

  private void add(int column, Stream.Kind kind, byte[] chunks) {
    stripe.addStreams(Stream.newBuilder().setColumn(column).setKind(kind).setLength(chunks.length));
    data.writeBytes(chunks);
  }

  private static ColumnEncoding encoding(ColumnEncoding.Kind kind, int entries) {
    return ColumnEncoding.newBuilder().setKind(kind).setDictionarySize(entries).build();
  }

  private byte[] file(String type, long rows) {
    TypeDescription schema = TypeDescription.fromString(type);
    stripe.clearColumns();
    for (int i = 0; i <= schema.getMaximumId(); i++) {
      stripe.addColumns(encodings.getOrDefault(i, encoding(ColumnEncoding.Kind.DIRECT, 0)));
    }
    byte[] stripeFooter = chunk(stripe.build().toByteArray());
    OrcProto.Footer footer =
        OrcProto.Footer.newBuilder()
            .addAllTypes(OrcUtils.getOrcTypes(schema))
            .addStripes(
                OrcProto.StripeInformation.newBuilder()
                    .setOffset(MAGIC.length)
                    .setDataLength(data.size())
                    .setFooterLength(stripeFooter.length)
                    .setNumberOfRows(rows))
            .build();
    return withFooter(Bytes.concat(data.toByteArray(), stripeFooter), chunk(footer.toByteArray()));
  }

  private byte[] withFooter(byte[] stripes, byte[] footer) {
    byte[] end = script.setFooterLength(footer.length).build().toByteArray();
    return Bytes.concat(MAGIC, stripes, footer, end, new byte[] {(byte) end.length});
  }

  @Test
  void aRunThatIsLongerThanItsStreamFailsAtOnce() {
    encodings = Map.of(1, encoding(ColumnEncoding.Kind.DIRECT_V2, 0));
    // It declares 512 numbers of 64 bits, and holds one.
    add(1, Stream.Kind.DATA, chunk(HexFormat.of().parseHex("7fff0000000000000001")));
    assertThat(table.failure(file("struct<n:bigint>", 500))).contains("it ends too early");
  }

  @ParameterizedTest
  @ValueSource(strings = {"string", "binary", "array<int>", "map<int,int>", "array<struct<>>"})
  void aHugeLengthFailsTheFile(String type) throws IOException {
    add(1, Stream.Kind.LENGTH, runs(1, 1_000_000_000));
    assertThat(table.cheapFailure(file("struct<c:" + type + ">", 1)))
        .contains("record 1", "maxRecordSize");
  }

  @Test
  void listsWithinListsCountTogether() throws IOException {
    add(1, Stream.Kind.LENGTH, runs(1, 10_000));
    add(2, Stream.Kind.LENGTH, runs(100, 10_000));
    assertThat(table.cheapFailure(file("struct<c:array<array<int>>>", 1)))
        .contains("record 1", "maxRecordSize");
  }

  @Test
  void aDictionarysEntryCountsEachTimeThatARecordUsesIt() throws IOException {
    encodings = Map.of(2, encoding(ColumnEncoding.Kind.DICTIONARY, 1));
    add(1, Stream.Kind.LENGTH, runs(1, 13_000));
    add(2, Stream.Kind.DATA, runs(100, 0));
    add(2, Stream.Kind.LENGTH, runs(1, 100_000));
    add(2, Stream.Kind.DICTIONARY_DATA, zeros(1));
    assertThat(table.cheapFailure(file("struct<c:array<string>>", 1)))
        .contains("record 1", "maxRecordSize");
  }

  @Test
  void aDictionaryThatIsDeclaredHugeFailsTheFile() throws IOException {
    add(1, Stream.Kind.LENGTH, runs(1, 2_000_000_000));
    for (int entries : List.of(130, -1)) {
      encodings = Map.of(1, encoding(ColumnEncoding.Kind.DICTIONARY, entries));
      assertThat(table.cheapFailure(file("struct<c:string>", 1)))
          .contains("a stripe", "maxRecordSize");
    }
  }

  @Test
  void largeRowsAreUnpackedAFewAtATime() throws IOException {
    add(1, Stream.Kind.LENGTH, runs(1, 1_000_000));
    add(1, Stream.Kind.DATA, zeros(130));
    MemoryFile file = new MemoryFile("a.orc", file("struct<c:binary>", 130));
    RowReader reader = table.having("c BINARY").reader();
    List<Long> allocated = new ArrayList<>(List.of(Caps.allocatedBytes()));
    ReadResult result =
        reader.read(
            file,
            new Part(0, file.size()),
            Drift.FULL,
            row -> {
              assertThat(((byte[]) row[0]).length).isEqualTo(1_000_000);
              allocated.add(Caps.allocatedBytes());
            });
    assertThat(result).isEqualTo(new ReadResult.Rows(130, 0, false));
    assertThat(allocated.get(1) - allocated.get(0)).isLessThan(64 << 20);
  }

  @Test
  void aHugeFooterOrCompressionBlockFailsTheFile() {
    assertThat(table.cheapFailure(withFooter(new byte[0], zeros(1_000))))
        .contains("a footer", "maxRecordSize");
    script.setCompressionBlockSize(1 << 30);
    assertThat(table.cheapFailure(file("struct<n:int>", 1))).contains("maxRecordSize");
  }

  @Test
  void aStreamThatIsLongerThanItsStripeFailsTheFile() {
    stripe.addStreams(
        Stream.newBuilder().setColumn(1).setKind(Stream.Kind.DATA).setLength(1 << 30));
    assertThat(table.cheapFailure(file("struct<n:int>", 1))).contains("it ends too early");
  }

  @Test
  void endlessRowsWithoutValuesFailTheFile() {
    assertThat(table.failure(file("struct<>", Long.MAX_VALUE))).contains("maxExpansion");
  }
}
