package io.kelpline.formats.json;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.kelpline.formats.Format;
import io.kelpline.formats.FuzzedFile;
import io.kelpline.formats.Table;
import io.kelpline.testkit.fuzz.Caps;
import io.kelpline.testkit.fuzz.FuzzInput;
import io.kelpline.testkit.fuzz.FuzzTarget;
import java.io.IOException;
import java.util.List;
import java.util.OptionalInt;

/** Whole files, through the search for records, new columns and rescued values. */
class JsonFileFuzzTest extends FuzzTarget {
  private static final Caps CAPS = Caps.ofMegabytes(256);
  private static final JsonFactory JACKSON = new JsonFactory();
  private static final List<String[]> OPTIONS =
      List.of(
          new String[] {},
          new String[] {"schemaHints", "n INT, m MAP<INT, DATE>, b BINARY", "maxColumns", "6"},
          new String[] {"maxRecordSize", "200", "maxNestingDepth", "3"});

  @Override
  protected List<byte[]> seeds() {
    return List.of(
        FuzzInput.seed(
            """
            {"a":1,"o":{"l":[1.5,null],"s":"\\u00e9"}}
            {"a":12345678901234567890,"A":"x","o":{"l":[]}}
            // a remark
            {"a":
            {"a":NaN,"e":[{"t":true},{}],}
            """,
            0),
        FuzzInput.seed(
            """
            [
              {"n": "7", "m": {"1": "2026-03-04", "x": 2}, "b": "YQ=="},
              null, {"n": 1e2, "p": [[1]]}
            ]""",
            1),
        FuzzInput.seed("{\n \"a\": [{\"b\": 1}]\n}{\"a\":[]}\r\n{\"c\":-0.0}", 2));
  }

  @Override
  protected int mutants() {
    return 200;
  }

  @Override
  protected Outcome check(FuzzInput input) throws Exception {
    String[] options = input.oneOf(OPTIONS);
    byte[] bytes = input.rest();
    return FuzzedFile.read(
        () -> new Table(Format.JSON, options),
        "a.json",
        bytes,
        CAPS,
        (table, file, rows) -> {
          objectsIn(bytes).ifPresent(count -> assertThat(rows).hasSize(count));
          return FuzzedFile.sameInParts(table, file, rows);
        });
  }

  /** Empty unless Jackson finds nothing but objects. */
  private static OptionalInt objectsIn(byte[] bytes) {
    try (JsonParser parser = JACKSON.createParser(bytes)) {
      int count = 0;
      for (; parser.nextToken() == JsonToken.START_OBJECT; count++) {
        parser.skipChildren();
      }
      return parser.currentToken() == null ? OptionalInt.of(count) : OptionalInt.empty();
    } catch (IOException notStrict) {
      return OptionalInt.empty();
    }
  }
}
