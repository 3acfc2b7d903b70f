package io.kelpline.formats.csv;

import io.kelpline.formats.Format;
import io.kelpline.formats.FuzzedFile;
import io.kelpline.formats.Table;
import io.kelpline.testkit.fuzz.Caps;
import io.kelpline.testkit.fuzz.FuzzInput;
import io.kelpline.testkit.fuzz.FuzzTarget;
import java.util.List;

/** Whole files, through the search for a separator, a header, a total and types. */
class CsvFileFuzzTest extends FuzzTarget {
  private static final Caps CAPS = Caps.ofMegabytes(256);
  private static final List<String[]> OPTIONS =
      List.of(
          new String[] {"inferColumnTypes", "true"},
          new String[] {"inferColumnTypes", "true", "locale", "de-DE", "comment", "#"},
          new String[] {"schema", "n INT, at TIMESTAMP", "header", "false", "escape", "\\"},
          new String[] {"skipFooter", "1", "headerRows", "2", "maxRecordSize", "64"});

  @Override
  protected List<byte[]> seeds() {
    return List.of(
        FuzzInput.seed("id,Name,name,x\r\n1,\"a,\"\"b\n\",é,1.5\r\n2,b,,2e+3\r\n3,c,d,true\r\n", 0),
        FuzzInput.seed(
            "# Export\nAccount;A\nDate;Text;Sum\n2026-03-02;B;-4,20\n2026-03-03;S;10,00\nTotal;;5,80\n",
            1),
        FuzzInput.seed("sep=|\n1|2026-03-04 05:06\n\"2\"|4 Mar 2026\n", 2),
        FuzzInput.seed("\ufeffa\tb\nm\tkg\n1\t2\n\n3\t4\nend\n\032", 3));
  }

  @Override
  protected int mutants() {
    return 150;
  }

  @Override
  protected Outcome check(FuzzInput input) throws Exception {
    String[] options = input.oneOf(OPTIONS);
    return FuzzedFile.read(
        () -> new Table(Format.CSV, options), "a.csv", input.rest(), CAPS, FuzzedFile::sameInParts);
  }
}
