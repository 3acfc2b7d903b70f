package io.kelpline.formats.archive;

import static io.kelpline.formats.Archives.bytesOf;
import static io.kelpline.formats.Archives.gzip;
import static io.kelpline.formats.Archives.tar;
import static io.kelpline.formats.Archives.zip;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import io.kelpline.core.options.Options;
import io.kelpline.formats.Archives;
import io.kelpline.formats.ContentFormat;
import io.kelpline.formats.Drift;
import io.kelpline.formats.Format;
import io.kelpline.formats.MemoryFile;
import io.kelpline.formats.Part;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.Table;
import io.kelpline.formats.avro.AvroTest;
import io.kelpline.formats.input.Guard;
import io.kelpline.formats.input.Ranges;
import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.orc.OrcTest;
import io.kelpline.formats.xlsx.Workbooks;
import io.kelpline.testkit.fuzz.Caps;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.orc.CompressionKind;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What holds for every kind of archive. */
class MembersTest {
  enum Packing {
    ZIP("a.zip"),
    GZIPPED_ZIP("a.zip.gz"),
    TAR("a.tar"),
    TGZ("a.tgz"),
    TAR_ZST("a.tar.zst"),
    TBZ2("a.tbz2");

    private final String name;

    Packing(String name) {
      this.name = name;
    }

    byte[] bytes(Object... members) throws IOException {
      return switch (this) {
        case ZIP -> zip(members);
        case GZIPPED_ZIP -> gzip(zip(members));
        case TAR -> tar(members);
        case TGZ -> gzip(tar(members));
        case TAR_ZST -> Zstd.compress(tar(members));
        case TBZ2 -> Archives.pack(tar(members), out -> new BZip2CompressorOutputStream(out, 1));
      };
    }

    MemoryFile of(Object... members) throws IOException {
      return new MemoryFile(name, bytes(members));
    }
  }

  private final Table csv = new Table(Format.CSV);

  @ParameterizedTest
  @EnumSource
  void aWorkbookIsAMemberAndEachMemberMayHaveATotal(Packing packing) throws IOException {
    byte[] book = Workbooks.of(List.of(List.of("item", "n"), List.of("Jam", 1)));
    MemoryFile file = packing.of("a.csv", "item,n\nTea,2\nPie,5\nTotal,7\n", "b.xlsx", book);

    assertThat(csv.load(file)).containsExactly("item=Tea n=2", "item=Pie n=5", "item=Jam n=1");
    assertThat(((ReadResult.Rows) csv.read(file).result()).leftOut())
        .startsWith("member a.csv: line 4 is a total");
  }

  @ParameterizedTest
  @EnumSource
  void eachMemberIsAFileOfItsOwn(Packing packing) throws IOException {
    MemoryFile file =
        packing.of(
            "x/", "",
            "x/a.csv", "Order ID,city\n1,Oslo",
            "../../b.tsv", "note\torder_id\nlate\t2\n",
            "/c.csv.gz", gzip(bytesOf("\ufeffCITY;OrderID\nLima;3\n")),
            "./d.zip", zip("d.csv", "city\nRome\n"),
            "empty.csv", "",
            "x/.DS_Store", "\0\1",
            "x/._a.csv", "\0\5",
            "__MACOSX/x/b.csv", "\0\5");

    assertThat(csv.load(file))
        .containsExactly(
            "Order ID=1 city=Oslo", "Order ID=2 note=late", "Order ID=3 city=Lima", "city=Rome");
    assertThat(csv.read(file).result()).isEqualTo(new ReadResult.Rows(4, 0, false));
    assertThat(csv.reader().split(file, 10)).hasSize(1);
    assertThat(file.unfinished).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void itsContentGivesAwayAnArchiveOfAnyName(Packing packing) throws IOException {
    for (String name : List.of("a.json", "a", "a.log")) {
      var file = new MemoryFile(name, packing.bytes("a.json", "{\"id\":1}\n".repeat(3)));
      Table json = new Table(Format.JSON);
      assertThat(json.load(file)).containsExactly("id=1", "id=1", "id=1");
      assertThat(json.reader().split(file, 10)).hasSize(1);
    }
    assertThat(csv.load(new MemoryFile("a.csv", packing.bytes("b.csv", "id\n1\n"))))
        .containsExactly("id=1");
  }

  @ParameterizedTest
  @EnumSource
  void membersOfOtherFormatsLoad(Packing packing, @TempDir Path folder) throws IOException {
    byte[] avro = AvroTest.numbers("deflate", 2);
    byte[] orc = OrcTest.numbers(folder, CompressionKind.ZLIB, 2);
    MemoryFile file =
        packing.of("a.avro", avro, "b.avro.gz.gz", gzip(gzip(avro)), "a.orc", orc, "b.orc", orc);
    assertThat(new Table(Format.AVRO).load(file))
        .hasSize(2 * new Table(Format.AVRO).load(avro).size());
    assertThat(new Table(Format.ORC).load(file))
        .hasSize(2 * new Table(Format.ORC).load(orc).size());
    assertThat(new Table(Format.TEXT).load(packing.of("a.txt", "x", "a.pdf", "y", "b.log", "z")))
        .containsExactly("value=x", "value=z");
    assertThat(new Table(Format.BINARY_FILE).load(file))
        .singleElement()
        .asString()
        .contains("length=" + file.size());
  }

  @ParameterizedTest
  @EnumSource(names = {"ZIP", "TGZ"})
  void oneBrokenMemberFailsTheFileAndIsNamed(Packing packing) throws IOException {
    Table json = new Table(Format.JSON);
    String good = "{\"id\":1}\n".repeat(50);
    assertThat(json.failure(packing.of("a.json", good, "x/b.json", "id,name\n")))
        .startsWith("member x/b.json: it holds no valid JSON object");
    assertThat(json.failure(packing.of("a.json", good, "b.json", "{\"id\":1}\nx\ny\nz\n")))
        .startsWith("member b.json: 3 of its 4 rows would be rescued");
    assertThat(json.failure(packing.of("in.tar", tar("a.json", good, "b\n.json", "[{"))))
        .startsWith("member in.tar: member b?.json: ");
  }

  @ParameterizedTest
  @EnumSource(names = {"ZIP", "TGZ"})
  void whatStandsBesideTheDataIsNamedInTheHistory(Packing packing) throws IOException {
    MemoryFile file =
        packing.of(
            "manifest.csv", "file,rows\na.csv,1\n",
            "README.txt", "Hello, reader\nand, welcome\n",
            "how.txt", "step,what\n1,open\n",
            "a.csv", "id\n1\n",
            "a.pdf", "%PDF",
            "b.json", "{}",
            "run.log", "10:00:00 started\n",
            "_temporary/a.csv", "id\n1\n",
            "docs.zip", zip("b.pdf", "%PDF"));
    Table named = new Table(Format.CSV, "format", "csv");

    assertThat(named.load(file)).containsExactly("id=1");
    assertThat(((ReadResult.Rows) named.read(file).result()).leftOut())
        .isEqualTo(
            "members left out: manifest.csv, README.txt, how.txt, a.pdf, b.json, run.log, _temporary/a.csv, docs.zip");
  }

  @ParameterizedTest
  @EnumSource(names = {"ZIP", "TGZ"})
  void doubtfulMembersAreTheDataWhereNothingElseIs(Packing packing) throws IOException {
    Table named = new Table(Format.CSV, "format", "csv");
    MemoryFile unknown = packing.of("README", "Hello", "LICENSE.txt", "MIT", "part-0", "id\n1\n");
    MemoryFile manifest = packing.of("shipping_manifest.csv", "id\n2\n");

    for (MemoryFile file : List.of(unknown, manifest)) {
      assertThat(skipped(csv, file)).contains("set -o format=...");
    }
    assertThat(named.load(unknown)).containsExactly("id=1");
    assertThat(named.load(manifest)).containsExactly("id=2");
    assertThat(csv.load(new MemoryFile("a.csv.zip", zip("-", "id\n3\n")))).containsExactly("id=3");
    assertThat(
            skipped(named, packing.of("manifest.csv", "a\n1\n", "how.txt", "b\n", "a.json", "{}")))
        .contains("It holds manifest.csv, how.txt, a.json.");
    assertThat(skipped(named, packing.of("a.xml", "<a/>"))).contains("format=xml", "rowTag");
    assertThat(named.load(packing.of())).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"ZIP", "TGZ"})
  void foldersOutsideAndInsideGiveColumns(Packing packing) throws IOException {
    byte[] bytes = packing.bytes("städt=Köln/a.csv", "id\n1\n", "day=2/a.csv", "id\n2\n");
    assertThat(csv.load(new MemoryFile("day=1/run=7.zip", bytes)))
        .containsExactly("id=1 day=1 städt=Köln", "id=2 day=2");
  }

  @ParameterizedTest
  @EnumSource
  void anArchiveCutAnywhereNeverGivesSomeOfItsRows(Packing packing) throws IOException {
    byte[] bytes = packing.bytes("a.csv", "id\n1\n", "b.csv", "id\n2\n");
    assertThat(csv.load(new MemoryFile(packing.name, bytes))).hasSize(2);
    // A tar is whole once the first of its two closing blocks is there.
    int whole = packing == Packing.TAR ? bytes.length - 512 : bytes.length;
    for (int length = 1; length < whole; length++) {
      assertThat(csv.read(new MemoryFile(packing.name, Arrays.copyOf(bytes, length))).result())
          .as("cut at %d", length)
          .isInstanceOf(ReadResult.Broken.class);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ZIP", "TGZ"})
  void aChangedByteNeverChangesTheRowsUnnoticed(Packing packing) throws IOException {
    byte[] bytes = packing.bytes("a.csv", "id\n1\n", "b.csv", "id\n2\n", "c.csv", "id\n3\n");
    for (int i = 0; i < 8 * bytes.length; i++) {
      byte[] changed = bytes.clone();
      changed[i / 8] ^= (byte) (1 << (i % 8));
      Table.Outcome outcome = csv.read(new MemoryFile(packing.name, changed));
      if (outcome.result() instanceof ReadResult.Rows rows && rows.leftOut() == null) {
        assertThat(outcome.rows()).as("bit %d", i).containsExactly("id=1", "id=2", "id=3");
      } else if (outcome.result() instanceof ReadResult.Broken broken) {
        assertThat(broken.reason()).as("bit %d", i).doesNotContain("report");
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ZIP", "TGZ"})
  void expansionCountsAllMembersAgainstTheOutermostSize(Packing packing) throws IOException {
    byte[] blank = Zstd.compress(bytesOf(" ".repeat(24 << 20)));
    byte[] inner = packing.bytes("a.json.zst", blank, "b.json.zst", blank);
    MemoryFile file = packing.of("one." + packing.name, inner, "two." + packing.name, inner);

    assertThat(new Table(Format.JSON).load(new MemoryFile(packing.name, inner))).isEmpty();
    assertThat(new Table(Format.JSON).cheapFailure(packing.bytes("1.zip", inner, "2.zip", inner)))
        .contains("maxExpansion (1000)");
    assertThat(new Table(Format.JSON, "maxExpansion", "1000000").load(file)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"ZIP", "TGZ"})
  void archivesLieAtMostThreeDeep(Packing packing) throws IOException {
    byte[] two = packing.bytes("in.zip", zip("a.csv", "id\n1\n"));
    assertThat(csv.load(packing.of("in.tar", two))).containsExactly("id=1");
    assertThat(csv.failure(packing.of("in.tar", tar("in.csv", two)))).contains("more than 3 deep");
  }

  @ParameterizedTest
  @EnumSource(names = {"ZIP", "TGZ"})
  void aLargeMemberIsStreamed(Packing packing) throws IOException {
    String line = "{\"id\":1}" + " ".repeat(1 << 16) + "\n";
    MemoryFile file = packing.of("a.json", line.repeat(700));
    Table json = new Table(Format.JSON).having("id BIGINT");

    long before = Caps.allocatedBytes();
    assertThat(json.once(file, new Part(0, file.size()), Drift.FULL).rows()).hasSize(700);
    assertThat(Caps.allocatedBytes() - before).isLessThan(20 << 20);
  }

  @ParameterizedTest
  @EnumSource(names = {"ZIP", "TAR"})
  void largeMembersCanBeReadTwiceAndSoughtIn(Packing packing) throws IOException {
    byte[] content = new byte[(4 << 20) + 100];
    new Random(1).nextBytes(content);
    var file = new Guard(packing.of("a", content, "b", content, "c", content), row -> {});
    Limits limits = Limits.of(Options.defaults());
    List<byte[]> readings = new ArrayList<>();

    try (var members = new Members(Archive.markOf(file, limits).orElseThrow(), file, limits)) {
      while (members.next() != null) {
        members.open(
            member -> {
              for (int i = 0; i < 2; i++) {
                try (InputStream in = member.open(0, member.size())) {
                  readings.add(in.readAllBytes());
                }
              }
              assertThat(Ranges.read(member, content.length - 1, content.length))
                  .containsExactly(content[content.length - 1]);
              return true;
            });
      }
    }
    assertThat(readings).hasSize(6).allMatch(bytes -> Arrays.equals(bytes, content));
  }

  @ParameterizedTest
  @EnumSource(names = {"ZIP", "TGZ"})
  void itsMembersTellItsFormat(Packing packing) throws IOException {
    var content = new ContentFormat(Options.defaults());
    assertThat(content.of(packing.of("manifest.csv", "a", "a.pdf", "a", "a.json", "{}")))
        .contains(Format.JSON);
    assertThat(content.of(packing.of("about.json", "{}", "a.parquet", "a")))
        .contains(Format.PARQUET);
    assertThat(content.of(packing.of("in.zip", zip("a.log.1", "{\"id\":1}"))))
        .contains(Format.JSON);
    assertThat(content.of(new MemoryFile("a.json.zip", packing.bytes("-", "{}"))))
        .contains(Format.JSON);
    assertThat(content.of(packing.of("manifest.json", "{}", "a.xml", "<a/>")))
        .isEqualTo(Optional.empty());
    assertThat(content.of(new MemoryFile("a.zip", "PK\3\4"))).isEmpty();
  }

  private static String skipped(Table table, MemoryFile file) {
    return ((ReadResult.OtherFormat) table.read(file).result()).reason();
  }
}
