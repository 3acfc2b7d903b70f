package io.kelpline.crash;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.hash.HashCode;
import io.kelpline.crash.Expectation.Difference;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The checks of a run with {@code cleanSource} can fail. */
class CleaningJudgementTest {
  private static final int ROWS = 3;

  private final Writings writings = new Writings(Lines.PLAIN);
  private final Report report = new Report(new PrintStream(OutputStream.nullOutputStream()));
  private final SetMultimap<Integer, HashCode> source = HashMultimap.create();
  private final SetMultimap<Integer, HashCode> archive = HashMultimap.create();
  private final TableRows table = new TableRows(1);

  @Test
  void aLoadedFileInTheArchiveAndABadOneInSourceAreInOrder() {
    put(archive, loaded());
    put(source, written(Kind.OVERSIZED_RECORD));

    assertThat(problemsWith(Cleaning.MOVE)).isEmpty();
  }

  @Test
  void aFileMayNotLeaveWithoutItsRows() {
    var unused = written(Kind.PLAIN);

    assertThat(expectation().against(table)).isEqualTo(new Difference(ROWS, ROWS, 0, 0));
    assertThat(problemsWith(Cleaning.DELETE))
        .singleElement()
        .asString()
        .endsWith("has left SOURCE, and its rows are not in the table");
  }

  @Test
  void aFileInDoubtThatIsNowhereMayHaveGivenItsRowsOrNot() {
    WrittenFile file = writings.begin(Kind.PLAIN);
    file.offer(file.nameIn(0, 0), ROWS);

    assertThat(ReadBack.cleaned(file, /* isFound= */ false))
        .isEqualTo(new Expectation.Rows(file, 0, ROWS, false));
  }

  @Test
  void aFileThatNeverGotPastItsStagingNameIsOwedNothing() {
    WrittenFile file = writings.begin(Kind.PLAIN);

    assertThat(ReadBack.cleaned(file, /* isFound= */ false))
        .isEqualTo(new Expectation.Rows(file, 0, 0, false));
  }

  @Test
  void aLoadedFileMayNotStay() {
    put(source, loaded());

    assertThat(problemsWith(Cleaning.DELETE))
        .singleElement()
        .asString()
        .endsWith("is loaded, and still in SOURCE");
  }

  @Test
  void aMovedFileMustBeInTheArchiveWithItsBytes() {
    var unusedDeleted = loaded();
    archive.put(loaded().id(), Whereabouts.digest(new byte[1]));

    assertThat(problemsWith(Cleaning.MOVE)).hasSize(2).allMatch(at -> at.startsWith("the archive"));
  }

  @Test
  void aBadFileMayBeNeitherDeletedNorArchived() {
    var unusedDeleted = written(Kind.OVERSIZED_RECORD);
    WrittenFile copied = written(Kind.OVERSIZED_RECORD);
    put(source, copied);
    put(archive, copied);

    assertThat(problemsWith(Cleaning.MOVE))
        .hasSize(2)
        .allMatch(at -> at.endsWith("did not stay in SOURCE as it was"));
  }

  @Test
  void aReusedNameMayNotOverwriteItsEarlierFileInTheArchive() {
    RowStates scenario = writings.begin(Scenario.NAME_REUSED);
    scenario.sends(new byte[] {1});
    scenario.sends(new byte[] {2});
    archive.put(scenario.id(), Whereabouts.digest(new byte[] {2}));

    assertThat(problemsWith(Cleaning.MOVE)).singleElement().asString().startsWith("the archive");
  }

  @Test
  void anArchivedFileIsKnownUnderANameWithItsVersion() {
    assertThat(WrittenFile.idOf("deliveries/12-0.00ff00ff00ff00ff-2.json")).isEqualTo(12);
  }

  private WrittenFile written(Kind kind) {
    WrittenFile file = writings.begin(kind);
    file.offer(file.nameIn(0, 0), kind.isBad() ? 0 : ROWS);
    file.acknowledge();
    return file;
  }

  private WrittenFile loaded() {
    WrittenFile file = written(Kind.PLAIN);
    Span.rows(new Span(0, ROWS)).forEach(row -> table.add(file.id(), row));
    return file;
  }

  private static void put(SetMultimap<Integer, HashCode> place, WrittenFile file) {
    place.put(file.id(), Whereabouts.digest(file.kind().content(Lines.PLAIN, file.id(), ROWS)));
  }

  private Expectation expectation() {
    return new Expectation(
        writings.all().stream().map(file -> ReadBack.cleaned(file, false)).toList(),
        writings.scenarios());
  }

  private List<String> problemsWith(Cleaning cleaning) {
    new Whereabouts(cleaning, source, archive, report)
        .judge(expectation(), Lines.PLAIN, expectation().missingFrom(table));
    return report.problems();
  }
}
