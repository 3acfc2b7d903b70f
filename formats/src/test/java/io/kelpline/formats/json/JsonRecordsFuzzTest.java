package io.kelpline.formats.json;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.kelpline.core.options.Options;
import io.kelpline.formats.ColumnChoice;
import io.kelpline.formats.Drift;
import io.kelpline.formats.Phase;
import io.kelpline.formats.RowJson;
import io.kelpline.formats.input.TextBuffer;
import io.kelpline.formats.input.TextBuffers;
import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.row.FolderColumns;
import io.kelpline.formats.row.RowBuilder;
import io.kelpline.formats.schema.ColumnTree;
import io.kelpline.formats.schema.SchemaRules;
import io.kelpline.formats.value.Scalars;
import io.kelpline.testkit.fuzz.Caps;
import io.kelpline.testkit.fuzz.FuzzInput;
import io.kelpline.testkit.fuzz.FuzzTarget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.types.StructType;

/** What {@link PlainJson} takes is strict JSON, and has the same values by way of Jackson. */
class JsonRecordsFuzzTest extends FuzzTarget {
  private static final Caps CAPS = Caps.ofMegabytes(16);
  private static final JsonFactory STRICT = new JsonFactory();
  private static final Scalars SCALARS = new Scalars(Options.defaults());
  private static final StructType COLUMNS =
      StructType.fromDDL(
          """
          _rescued_data STRING, l BIGINT, i INT, x DOUBLE, d DECIMAL(9,2), s STRING, b BOOLEAN,
          t TIMESTAMP, o STRUCT<s: STRING, a: ARRAY<DOUBLE>>, a ARRAY<STRUCT<l: BIGINT>>,
          m MAP<STRING, ARRAY<INT>>, k MAP<INT, DATE>""");
  private static final SchemaRules SKIPPING_Z =
      SchemaRules.of(
          Options.defaults(),
          new ColumnChoice(List.of(), List.of("z"), Set.of(), true, false, new StructType()));

  /** Records as they are written, and as rows. */
  private record Taken(List<String> texts, List<String> rows) {}

  @Override
  protected List<byte[]> seeds() {
    return List.of(
        FuzzInput.seed(
            """
            {"l":-12,"i":7,"x":1.5e3,"d":0.50,"b":true}
            {"l":9007199254740993, "x" : 0.30000000000000004,"b":false,"new":null}"""),
        FuzzInput.seed(
            """
            {"s":"é\\"\\n\\ud83d\\ude00","t":"2026-03-04T05:06:07.5+01:00","l":"12"}
            {"s":1.50,"z":{"a":[1,"\\u00e9",{},null,true,-0.1E+2]}}"""),
        FuzzInput.seed(
            """
            {"o":{"a":[0.5,null],"s":"a"},"a":[{"l":1},{},null],"m":{"p":[1],"q":[]}}
            {"o":{},"a":[],"m":{},"k":{"1":"2024-02-29","2":null}}"""));
  }

  @Override
  protected Outcome check(FuzzInput input) throws Exception {
    String text = input.restAsText();

    Taken taken = CAPS.run(() -> takeUsual(text));

    List<String> throughJackson = new ArrayList<>();
    RowBuilder rows = rowsInto(throughJackson);
    for (String record : taken.texts()) {
      try (JsonParser parser = STRICT.createParser(record)) {
        parser.nextToken();
        Object[] row = rows.begin();
        new JsonValues(SCALARS, rows, parser).readFields(rows.tree().root(), row);
        rows.finish(row);
        assertThat(parser.nextToken()).isNull();
      }
    }
    assertThat(taken.rows()).isEqualTo(throughJackson);
    return taken.rows().isEmpty() ? Outcome.REFUSED : Outcome.ACCEPTED;
  }

  private static Taken takeUsual(String json) throws IOException {
    var taken = new Taken(new ArrayList<>(), new ArrayList<>());
    RowBuilder rows = rowsInto(taken.rows());
    var plain = new PlainJson(SCALARS, rows);
    var keys = new JsonKey();
    TextBuffer text = TextBuffers.of(json, 16 << 10);
    while (text.at(0) != TextBuffer.END) {
      if (text.at(0) == '{' && plain.read(text, keys)) {
        taken.texts().add(text.text(0, plain.length()));
        text.advance(plain.length());
      } else {
        text.skipLines(1);
      }
    }
    rows.flush();
    return taken;
  }

  private static RowBuilder rowsInto(List<String> rows) {
    return new RowBuilder(
        ColumnTree.frozen(COLUMNS, SKIPPING_Z, Phase.LATER),
        new FolderColumns("", SCALARS),
        Drift.RESCUE,
        Limits.of(Options.defaults()),
        0,
        row -> rows.add(RowJson.of(row, COLUMNS)));
  }
}
