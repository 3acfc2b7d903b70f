package io.kelpline.tables.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.tables.Compression;
import io.kelpline.testkit.fuzz.Caps;
import io.kelpline.testkit.fuzz.FuzzInput;
import io.kelpline.testkit.fuzz.FuzzTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;

/** A stretch of damage in a data file's column is seen, or changes nothing that is copied. */
class StoredPagesFuzzTest extends FuzzTarget {
  /** Thrift takes up to 100 MB for a field of a header, before it finds that they are not there. */
  private static final Caps CAPS = Caps.ofMegabytes(128);

  private static final int LONGEST_DAMAGE = 16;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Chunk(byte[] stored, ColumnChunkMetaData footer) {
    Optional<List<String>> pages() throws IOException {
      List<StoredPage> pages;
      try {
        pages = StoredPage.allIn(stored, footer);
      } catch (IOException damage) {
        return Optional.empty();
      }
      List<String> described = new ArrayList<>();
      for (StoredPage page : pages) {
        String content = HexFormat.of().formatHex(page.compressed().toInputStream().readAllBytes());
        described.add(List.of(page.kind(), page.rows(), page.size(), content).toString());
      }
      return Optional.of(described);
    }
  }

  private final List<Chunk> chunks = new ArrayList<>();

  /** One column of a dictionary and two pages, and one of plain pages that are nearly all null. */
  StoredPagesFuzzTest() throws IOException {
    Path folder = Files.createTempDirectory("kelpline-");
    Path path = folder.resolve("a.parquet");
    var shape = ParquetShape.of(new StructType().add("listed", "bigint").add("plain", "bigint"));
    var file = new ParquetFile(new LocalOutputFile(path), shape, Compression.SNAPPY, 32 << 20);
    for (long row = 0; row < 21_000; row++) {
      file.write(new GenericInternalRow(new Object[] {row / 9_000, row % 9_000 == 0 ? row : null}));
    }
    List<ColumnChunkMetaData> footers = file.finish().getBlocks().get(0).getColumns();
    byte[] bytes = Files.readAllBytes(path);
    Files.delete(path);
    Files.delete(folder);
    for (ColumnChunkMetaData footer : footers) {
      int from = (int) footer.getStartingPos();
      chunks.add(
          new Chunk(Arrays.copyOfRange(bytes, from, from + (int) footer.getTotalSize()), footer));
    }
  }

  @Override
  protected List<byte[]> seeds() {
    return List.of(FuzzInput.seed(new byte[2], 0, 0), FuzzInput.seed(new byte[2], 1, 0));
  }

  @Override
  protected Outcome check(FuzzInput input) throws Exception {
    Chunk sound = input.oneOf(chunks);
    assertThat(sound.stored().length).as("within reach of an octet").isLessThan(256);
    byte[] damaged = sound.stored().clone();
    int at = input.octet();
    for (byte flips : input.take(LONGEST_DAMAGE)) {
      damaged[at++ % damaged.length] ^= flips;
    }

    Optional<List<String>> pages = CAPS.run(new Chunk(damaged, sound.footer())::pages);

    if (pages.isEmpty()) {
      return Outcome.REFUSED;
    }
    assertThat(pages).isEqualTo(sound.pages());
    return Outcome.ACCEPTED;
  }
}
