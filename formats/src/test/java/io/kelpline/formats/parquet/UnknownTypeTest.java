package io.kelpline.formats.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.formats.Format;
import io.kelpline.formats.Table;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class UnknownTypeTest {
  /** In Thrift, the header of a struct field with an id that Parquet has not given out. */
  private static final char UNASSIGNED = 0x9c;

  private static final char FIRST = 0x1c;
  private static final char THIRD = 0x3c;
  private static final char FIFTEENTH = 0xfc;

  /** Gives a union's member, which follows a schema element's name and other bytes, that id. */
  private static String renumbered(String file, String name, char member) {
    int at = file.indexOf(member, file.indexOf(name) + name.length());
    return file.substring(0, at) + UNASSIGNED + file.substring(at + 1);
  }

  @Test
  void anUnknownLogicalTypeOrUnitReadsAsItsPhysicalType() throws IOException {
    byte[] sound =
        ParquetFiles.write(
            file -> file,
            """
            optional group outer (LIST) { repeated group list {
              optional binary inner (STRING); optional int64 moment (TIMESTAMP(NANOS,true)); } }
            optional binary known (STRING); optional fixed_len_byte_array(2) half (FLOAT16);""",
            1,
            (row, i) ->
                row.append("known", "k")
                    .append("half", "ab")
                    .addGroup("outer")
                    .addGroup("list")
                    .append("inner", "a")
                    .append("moment", 7L));
    String file = new String(sound, ISO_8859_1);
    file = renumbered(file, "outer", THIRD);
    file = renumbered(file, "inner", FIRST);
    file = renumbered(file, "moment", THIRD);
    file = renumbered(file, "half", FIFTEENTH);
    // The older annotations that the writer adds still count.
    assertThat(new Table(Format.PARQUET).load(file.getBytes(ISO_8859_1)))
        .containsExactly("outer=[{inner=a moment=7}] known=k half=0x6162");
  }
}
