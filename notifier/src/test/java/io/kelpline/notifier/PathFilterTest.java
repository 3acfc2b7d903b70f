package io.kelpline.notifier;

import static io.kelpline.core.store.StoredFile.Completeness.PROVEN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PathFilterTest {
  private final PathFilter plain = filter(Options.defaults());

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a.csv",
        "a[12] é#?.json",
        "part-0.parquet",
        "a.tmp.csv",
        "_day=1/a",
        "site=a.part/a",
        "tables/a"
      })
  void acceptsOrdinaryNames(String name) {
    assertThat(plain.accepts("/in/" + name)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ".a.crc",
        "_SUCCESS",
        "j/_temporary/0/a",
        "a._COPYING_",
        "a.TMP",
        "a.part",
        "a.csv~",
        "~$a.csv",
        "job.tmp/a",
        ".uploads/1/0001",
        ".id=1.csv.Xy12",
        ".day=1/a",
        "_id=1.csv",
        "table/part-0.parquet",
        "../a",
        "a/../../b"
      })
  void refusesStagingNamesTheTableAndWaysOut(String name) {
    assertThat(plain.accepts("/in/" + name)).isFalse();
  }

  @Test
  void theNameOfTheSourceItselfDoesNotCount() {
    var filter =
        new PathFilter(
            Location.parseSource("seaweedfs://filer/.old/_in"),
            Options.defaults().with("exclude", "**/_in/**"),
            List.of());

    assertThat(filter.enters("/.old/_in")).isTrue();
    assertThat(filter.accepts("/.old/_in/a")).isTrue();
    assertThat(filter.accepts("/.old/_input/a")).isFalse();
  }

  @Test
  void entersOnlyFoldersThatCanHoldAFile() {
    assertThat(
            List.of(
                "/in",
                "/in/a/b",
                "/in/tables",
                "/in/table",
                "/in/table/x",
                "/in/a/_temporary",
                "/out"))
        .filteredOn(plain::enters)
        .containsExactly("/in", "/in/a/b", "/in/tables");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          pathGlobFilter|*.csv|deep/a.csv|a.json
          pathGlobFilter|*.csv, *.{tsv,txt}|a.txt|a.json
          pathGlobFilter|a\\, b.csv|a, b.csv|b.csv
          pathGlobFilter|eu/*.csv|2026/eu/a.csv|us/a.csv
          exclude|*.log|a.csv|deep/a.log
          """)
  void globsMatchTheEndOfAPath(String option, String globs, String taken, String left) {
    PathFilter filter = filter(Options.defaults().with(option, globs));

    assertThat(filter.accepts("/in/" + taken)).isTrue();
    assertThat(filter.accepts("/in/" + left)).isFalse();
    assertThat(filter.enters("/in/deep")).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"archive", "archive/", "archive/*", "archive/**", "**/archive/**"})
  void anExcludedFolderIsLeftOutHoweverItIsWritten(String glob) {
    PathFilter filter = filter(Options.defaults().with("exclude", glob));

    assertThat(filter.enters("/in/eu/archive")).isFalse();
    assertThat(filter.accepts("/in/archive/2026/a.csv")).isFalse();
    assertThat(filter.accepts("/in/archived/a.csv")).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "/in/archive", "a,./b", "[a", "{a"})
  void refusesAGlobThatCouldNeverMatch(String glob) {
    assertThatThrownBy(() -> filter(Options.defaults().with("exclude", glob)))
        .isInstanceOf(UsageException.class);
  }

  @Test
  void modifiedAfterLeavesOutThatMomentAndAllBefore() {
    PathFilter filter = filter(Options.defaults().with("modifiedAfter", "2026-05-01"));
    Instant then = Instant.parse("2026-05-01T00:00:00Z");
    var store = new ScriptedStore();

    assertThat(filter.accepts(store.write("a", PROVEN, then))).isFalse();
    assertThat(filter.accepts(store.write("a", PROVEN, then.plusSeconds(1)))).isTrue();
    assertThat(plain.accepts(store.write("a", PROVEN, Instant.EPOCH))).isTrue();
  }

  private static PathFilter filter(Options options) {
    return new PathFilter(ScriptedStore.SOURCE, options, List.of("/in/table"));
  }
}
