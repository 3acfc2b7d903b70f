package io.kelpline.formats.xlsx;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.formats.Archives;
import io.kelpline.formats.Drift;
import io.kelpline.formats.Format;
import io.kelpline.formats.MemoryFile;
import io.kelpline.formats.Part;
import io.kelpline.formats.ReadResult;
import io.kelpline.formats.RowReader;
import io.kelpline.formats.Table;
import io.kelpline.formats.grid.Rows;
import io.kelpline.testkit.fuzz.Caps;
import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import org.junit.jupiter.api.Test;

class SheetReaderTest {
  private static final LocalDate DAY = LocalDate.of(2026, 3, 4);

  private static Table csv(String... options) {
    return new Table(Format.CSV, options);
  }

  private static List<Object> row(Object... cells) {
    return Arrays.asList(cells);
  }

  private static MemoryFile book(List<?>... rows) {
    return new MemoryFile("a.xlsx", Workbooks.of(List.of(rows)));
  }

  @Test
  void aSheetSharesItsColumnsWithCsvFiles() {
    Table table = csv();
    table.load("id,Order Day,note\n1,2026-03-03,x\n");
    assertThat(table.load(book(row("order_day", "ID", "note"), row(DAY, 2))))
        .containsExactly("id=2 Order Day=2026-03-04");
  }

  @Test
  void aReportLosesItsTitleAndItsTotal() {
    MemoryFile report =
        book(
            row(null, "Sales"),
            row(null, "Owner", "Al"),
            row(),
            row(null, "item", "day", "sum"),
            row(null, "Tea", DAY, 0.1),
            row(null, "Pie", DAY, 0.2),
            row(null, "Total", null, 0.1 + 0.2));
    Table table = csv("inferColumnTypes", "true");
    assertThat(table.load(report))
        .containsExactly("item=Tea day=2026-03-04 sum=0.1", "item=Pie day=2026-03-04 sum=0.2");
    assertThat(table.columns()).isEqualTo("item:string,day:date,sum:double");
    assertThat(((ReadResult.Rows) table.read(report).result()).leftOut())
        .contains("line 7 is a total");
  }

  @Test
  void numbersAndDatesOfASheetMeanTheSameUnderAnyLocaleOrPattern() {
    Table table =
        csv("locale", "de-DE", "dateFormat", "yyyy-dd-MM", "schemaHints", "x DOUBLE, day DATE");
    assertThat(table.load(book(row("x", "day"), row(1.234, DAY), row("1.234", "2026-03-04"))))
        .containsExactly("x=1.234 day=2026-03-04", "x=1234.0 day=2026-04-03");
  }

  @Test
  void theAdviceForAnUnclearHeaderAndASecondTableWorks() {
    MemoryFile pivot = book(row("Sales"), row("item", DAY), row("Tea", 5));
    assertThat(csv().failure(pivot)).contains("skipRows=1 and header=true");
    assertThat(csv("skipRows", "1", "header", "true").load(pivot))
        .containsExactly("item=Tea 2026-03-04=5");
    MemoryFile two =
        book(row("item", "n"), row("Tea", 5), row(), row("city", "people"), row("Oslo", 7));
    assertThat(csv().having("item STRING, n STRING").failure(two))
        .contains("line 4", "skipFooter=2");
    assertThat(csv("skipFooter", "2").load(two)).containsExactly("item=Tea n=5");
  }

  @Test
  void aWorkbookIsNeitherSplitNorResumedWhateverItsName() throws IOException {
    var file = new MemoryFile("a.csv", Workbooks.of(List.of(row("n"), row(1))));
    assertThat(csv().loadInParts(file, 10)).containsExactly("n=1");
    assertThat(csv().read(file).result()).isEqualTo(new ReadResult.Rows(1, 0, false));
  }

  @Test
  void theHistoryNamesHiddenSheetsWithData() {
    byte[] bytes =
        new Workbooks()
            .hiddenSheet("Lists", List.of(row("x")))
            .sheet("Data", List.of(row("n"), row(1)))
            .bytes();
    assertThat(((ReadResult.Rows) csv().read(new MemoryFile("a.xlsx", bytes)).result()).leftOut())
        .contains("Lists");
  }

  @Test
  void theWorkbooksOfAnArchiveShareItsMaxExpansion() throws IOException {
    byte[] book =
        new Workbooks()
            .sheet("Data", List.of(row("n"), row(1)))
            .rawSheet("Blank", ("<row/>" + " ".repeat(1 << 20)).repeat(35))
            .bytes();
    assertThat(csv().load(new MemoryFile("a.zip", Archives.zip("a.xlsx", book)))).hasSize(1);
    assertThat(csv().failure(new MemoryFile("a.zip", Archives.zip("a.xlsx", book, "b.xlsx", book))))
        .contains("member b.xlsx", "maxExpansion");
  }

  @Test
  void aZipIsAWorkbookByTheMainPartThatItLinksTo() throws IOException {
    Map<String, String> parts =
        new Workbooks()
            .sheet("Data", List.of(row("n"), row(1)))
            .editAll(xml -> xml.replace("xl/workbook.xml", "xl/main.xml"))
            .parts();
    parts.put("xl/main.xml", parts.remove("xl/workbook.xml"));
    parts.put("xl/_rels/main.xml.rels", parts.remove("xl/_rels/workbook.xml.rels"));
    parts.put("a.csv", "n\n2\n");
    assertThat(csv().load(zipOf(parts))).containsExactly("n=1");
    parts.put("xl/main.xml", "<document/>");
    assertThat(csv().load(zipOf(parts))).containsExactly("n=2");
    parts.put("_rels/.rels", "no XML");
    assertThat(csv().load(zipOf(parts))).containsExactly("n=2");
  }

  private static MemoryFile zipOf(Map<String, String> parts) {
    return new MemoryFile("a.zip", Workbooks.zip(parts, Deflater.BEST_SPEED));
  }

  @Test
  void rowsThatStartWithAHashAreNotAllHeldToFindTheHeader() throws IOException {
    Workbooks book = new Workbooks();
    int text = book.sharedString("<t>#" + "a".repeat(1 << 20) + "</t>");
    book.rawSheet("Data", ("<row><c t='s'><v>" + text + "</v></c></row>").repeat(60));
    try (Workbook workbook = Sheets.open(book.bytes());
        Rows rows = new SheetGrid(workbook.rows(), 0, Long.MAX_VALUE, 0)) {
      SheetTop top = SheetTop.read(rows);
      assertThat(top.rows().size()).isEqualTo(32);
      assertThat(top.isWhole()).isFalse();
    }
  }

  @Test
  void aSheetLoadsWholeOnEitherSideOfTheHeadersWindow() {
    for (int count : new int[] {498, 499, 500, 501}) {
      List<List<Object>> rows = new ArrayList<>(List.of(row("n")));
      IntStream.range(0, count).forEach(n -> rows.add(row(n)));
      assertThat(csv().load(new MemoryFile("a.xlsx", Workbooks.of(rows)))).hasSize(count);
    }
  }

  @Test
  void aSmallWorkbookTakesLittleMemory() throws IOException {
    List<List<Object>> rows = new ArrayList<>(List.of(row("item", "n", "day")));
    IntStream.range(0, 20).forEach(n -> rows.add(row("Tea " + n, n, DAY)));
    var file = new MemoryFile("a.xlsx", Workbooks.of(rows));
    Table table = csv();
    assertThat(table.load(file)).hasSize(20);
    RowReader reader = table.reader();
    long allocated = 0;
    for (int i = 0; i < 3; i++) {
      long before = Caps.allocatedBytes();
      var unused = reader.read(file, new Part(0, file.size()), Drift.RESCUE, row -> {});
      allocated = Caps.allocatedBytes() - before;
    }
    assertThat(allocated).isLessThan(1 << 20);
  }
}
