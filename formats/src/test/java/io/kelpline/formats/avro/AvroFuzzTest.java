package io.kelpline.formats.avro;

import io.kelpline.formats.Format;
import io.kelpline.formats.FuzzedFile;
import io.kelpline.formats.Table;
import io.kelpline.testkit.fuzz.Caps;
import io.kelpline.testkit.fuzz.FuzzInput;
import io.kelpline.testkit.fuzz.FuzzTarget;
import java.io.IOException;
import java.util.List;

/** Avro's header, blocks and records, all of which Kelpline reads itself. */
class AvroFuzzTest extends FuzzTarget {
  /** A block may take 128 MB, and the file is read twice if it brings columns. */
  private static final Caps CAPS = Caps.ofMegabytes(2 * 128 + 32);

  @Override
  protected List<byte[]> seeds() throws IOException {
    return List.of(
        AvroTest.numbers("snappy", 3),
        AvroTest.numbers("deflate", 2),
        AvroTest.write(
            "null",
            """
            {'name':'a','type':{'type':'array','items':['null','int','string']}},
            {'name':'m','type':{'type':'map','values':'double'}},{'name':'r','type':['null','r']}""",
            "{'a':[{'int':1},null,{'string':'x'}],'m':{'k':1.5},'r':{'r':{'a':[],'m':{},'r':null}}}"),
        AvroTest.write(
            "null",
            """
            {'name':'d','type':{'type':'bytes','logicalType':'decimal','precision':5,'scale':2}},
            {'name':'t','type':{'type':'long','logicalType':'timestamp-millis'}}""",
            "{'d':'a','t':1}",
            "{'d':'ab','t':1777622400000}"));
  }

  @Override
  protected int mutants() {
    return 200;
  }

  @Override
  protected Outcome check(FuzzInput input) throws Exception {
    return FuzzedFile.read(
        () -> new Table(Format.AVRO, "maxRecordSize", "64k"),
        "a.avro",
        input.rest(),
        CAPS,
        (table, file, rows) -> Outcome.ACCEPTED);
  }
}
