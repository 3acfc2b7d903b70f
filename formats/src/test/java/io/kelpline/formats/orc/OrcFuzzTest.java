package io.kelpline.formats.orc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import io.kelpline.formats.Format;
import io.kelpline.formats.FuzzedFile;
import io.kelpline.formats.Table;
import io.kelpline.testkit.fuzz.Caps;
import io.kelpline.testkit.fuzz.FuzzInput;
import io.kelpline.testkit.fuzz.FuzzTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.orc.CompressionKind;

/** ORC's footers, stripes and compressed chunks, which Kelpline takes apart for the library. */
class OrcFuzzTest extends FuzzTarget {
  /** A stripe may take 256 MB, and the file is read twice if it brings columns. */
  private static final Caps CAPS = Caps.ofMegabytes(2 * 256 + 32);

  private static final String TYPES = "struct<l:array<string>,t:timestamp,d:decimal(6,2)>";

  @Override
  protected List<byte[]> seeds() throws IOException {
    Path folder = Files.createTempDirectory("kelpline-");
    try {
      return List.of(
          OrcTest.numbers(folder, CompressionKind.SNAPPY, 2),
          OrcTest.numbers(folder, CompressionKind.ZLIB, 1),
          OrcTest.write(folder, TYPES, CompressionKind.NONE, 1, OrcFuzzTest::fill));
    } finally {
      MoreFiles.deleteRecursively(folder);
    }
  }

  private static void fill(ColumnVector[] columns, int row) {
    var list = (ListColumnVector) columns[0];
    list.lengths[0] = 4;
    for (int i = 0; i < list.lengths[0]; i++) {
      ((BytesColumnVector) list.child).setVal(i, "ab".getBytes(UTF_8));
    }
  }

  @Override
  protected int mutants() {
    return 200;
  }

  @Override
  protected Outcome check(FuzzInput input) throws Exception {
    return FuzzedFile.read(
        () -> new Table(Format.ORC, "maxRecordSize", "64k"),
        "a.orc",
        input.rest(),
        CAPS,
        FuzzedFile::sameInParts);
  }
}
