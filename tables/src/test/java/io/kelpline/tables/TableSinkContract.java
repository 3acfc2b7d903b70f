package io.kelpline.tables;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.catalog.Tables;
import io.kelpline.tables.catalog.TablesInSpark;
import io.kelpline.tables.parquet.DataFiles;
import io.kelpline.tables.parquet.RowRemoval;
import io.kelpline.tables.parquet.RowRules;
import io.kelpline.tables.parquet.RowWriter;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for a table of every format, on every kind of storage. */
public abstract class TableSinkContract {
  protected static final String VERSION = "0123456789abcdef";
  protected static final CommitResult COMMITTED = new CommitResult.Committed();
  protected static final TableSink.Preparation NOTHING = version -> {};

  @TempDir protected Path scratch;
  protected Location table;
  protected Options options;
  protected Configuration hadoop;
  protected TableSink sink;
  private long records;

  protected abstract String newLocation() throws IOException;

  protected Map<String, String> hadoopSettings() {
    return Map.of();
  }

  protected Map<String, String> tableOptions() {
    return Map.of();
  }

  protected void deleteTable() throws IOException {
    fileSystem().delete(HadoopSettings.path(table), true);
  }

  /** Where another engine would put a data file. */
  protected org.apache.hadoop.fs.Path anotherWritersFile() {
    return HadoopSettings.path(table.child("theirs.parquet"));
  }

  protected TableSink anotherSink() {
    return Tables.open(table, options, hadoop);
  }

  /** The column {@code id} of the newest version, read without Kelpline's code. */
  protected abstract List<Long> idsReadIndependently() throws Exception;

  /** Commits an unpartitioned data file as another engine would. */
  protected abstract void appendAsAnotherWriter(DataFile file) throws IOException;

  @BeforeEach
  protected void openSink() throws IOException {
    table = Location.parseTable("TABLE", newLocation());
    options = Options.of(tableOptions());
    hadoop = HadoopSettings.of(options);
    hadoopSettings().forEach(hadoop::set);
    sink = anotherSink();
  }

  @Test
  void theFirstCreatorDecidesWhatTheTableIs() throws IOException {
    assertThat(sink.latest()).isEmpty();

    TableState first = sink.create(layout("id BIGINT, day DATE", "day"));
    TableState second = anotherSink().create(layout("other STRING"));

    assertThat(second.tableId()).isEqualTo(first.tableId());
    assertThat(second.layout()).isEqualTo(first.layout());
    assertThat(second.layout().schema()).isEqualTo(schema("id BIGINT, day DATE"));
    assertThat(second.layout().partitionTerms()).containsExactly(PartitionTerm.parse("day"));
    assertThat(second.lastRecord()).isEqualTo(RecordId.NONE);
    assertThat(second.hasFiles()).isFalse();
  }

  @Test
  void aCommitIsPreparedThenAddsItsRowsAndItsRecord() throws Exception {
    start(layout("id BIGINT"));
    TableChange change = adding(1, 2);
    List<Long> prepared = new ArrayList<>();

    assertThat(sink.commit(change, new RecordId(1, 1), prepared::add)).isEqualTo(COMMITTED);

    TableState stored = sink.latest().orElseThrow();
    assertThat(prepared)
        .containsExactly(change.base().number() + 1)
        .containsExactly(stored.number());
    assertThat(stored.lastRecord()).isEqualTo(new RecordId(1, 1));
    assertThat(stored.hasFiles()).isTrue();
    assertThat(liveFiles(stored))
        .extracting(live -> live.file().size())
        .containsExactly(fileSystem().getFileStatus(change.adds().get(0).in(table)).getLen());
    assertThat(idsReadIndependently()).containsExactlyInAnyOrder(1L, 2L);
  }

  @Test
  void aFencedSinkNeitherCommitsNorSweeps() throws Exception {
    start(layout("id BIGINT"));
    commit(adding(1));
    TableChange late = adding(2);

    TableSink successor = anotherSink();
    successor.fence(TableChange.none(successor.latest().orElseThrow()), new RecordId(2, 0));

    TableUpkeep upkeep = upkeep(new ReentrantLock());
    assertThatThrownBy(() -> commit(late)).hasMessageContaining("has taken over");
    assertThatThrownBy(upkeep::noticeOtherWriters).hasMessageContaining("has taken over");
    assertThatThrownBy(() -> upkeep.sweep(nextMonth(), nextMonth()))
        .hasMessageContaining("has taken over");
    assertThat(idsReadIndependently()).containsExactly(1L);
  }

  @Test
  void ofTwoFencesOnOneVersionTheSecondFails() throws IOException {
    TableState made = sink.create(layout("id BIGINT"));
    TableSink rival = anotherSink();
    TableChange change = TableChange.none(rival.latest().orElseThrow());
    sink.fence(TableChange.none(made), new RecordId(1, 0));

    assertThatThrownBy(() -> rival.fence(change, new RecordId(1, 0)))
        .isInstanceOf(IOException.class);
  }

  @Test
  void aTableThatWasDeletedIsNotWrittenTo() throws IOException {
    start(layout("id BIGINT"));
    TableChange change = adding(1);
    deleteTable();

    assertThatThrownBy(() -> commit(change)).hasMessageContaining("deleted or replaced");
    assertThat(sink.latest()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRepeatSettlesAnUnknownOutcome(boolean landed) throws Exception {
    start(layout("id BIGINT"));
    TableChange change = adding(1);
    var record = new RecordId(1, 1);
    var outage = new IOException("no answer");

    CommitResult first =
        sink.commit(
            change,
            record,
            version -> {
              if (landed) {
                // The same commit, of which this sink hears nothing.
                anotherSink().fence(change, record);
              }
              throw outage;
            });

    assertThat(first).isEqualTo(new CommitResult.Unknown(outage));
    assertThat(sink.commit(change, record, NOTHING)).isEqualTo(COMMITTED);
    assertThat(sink.commit(change, record, NOTHING)).isEqualTo(COMMITTED);
    assertThat(sink.latest().orElseThrow().number()).isEqualTo(change.base().number() + 1);
    assertThat(idsReadIndependently()).containsExactly(1L);
  }

  @Test
  void aCommitGoesPastAnotherWritersAppendAndIsPreparedAgain() throws Exception {
    start(layout("id BIGINT"));
    TableChange change = adding(1);
    appendAsAnotherWriter(adding(2).adds().get(0));
    List<Long> prepared = new ArrayList<>();

    assertThat(sink.commit(change, new RecordId(1, 1), prepared::add)).isEqualTo(COMMITTED);

    assertThat(prepared).endsWith(change.base().number() + 2);
    assertThat(idsReadIndependently()).containsExactlyInAnyOrder(1L, 2L);
  }

  @Test
  void theSchemaEvolvesWithACommitAndWorkBegunBeforeItConflicts() throws IOException {
    start(layout("id BIGINT, n INT"));
    commit(adding(sink.current().layout(), row(1, 7)));
    TableChange stale = adding(sink.current().layout(), row(2, 8));
    TableLayout wider = widen(sink.current().layout(), "id BIGINT, n BIGINT, `Order ID` STRING");

    commit(adding(wider, row(3, 1L << 40, UTF8String.fromString("a"))));

    assertThat(sink.commit(stale, nextRecord(), NOTHING)).isInstanceOf(CommitResult.Conflict.class);
    assertThat(sink.latest().orElseThrow().layout()).isEqualTo(wider);
    assertThat(readBySpark("id", "n", "`Order ID`"))
        .containsExactlyInAnyOrder(
            RowFactory.create(1L, 7L, null), RowFactory.create(3L, 1L << 40, "a"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a INT                        | a INT                                | true
          a INT                        | a INT, b STRING                      | true
          a INT                        | a BIGINT                             | false
          a DECIMAL(5, 1)              | a DECIMAL(7, 2)                      | false
          a STRUCT<x: INT>             | a STRUCT<x: INT, y: INT>             | true
          a STRUCT<x: INT>             | a STRUCT<x: BIGINT>                  | false
          a ARRAY<STRUCT<x: INT>>      | a ARRAY<STRUCT<x: INT, y: INT>>      | true
          a ARRAY<INT>                 | a ARRAY<BIGINT>                      | false
          a MAP<STRING, STRUCT<x:INT>> | a MAP<STRING, STRUCT<x: INT, y:INT>> | true
          a MAP<STRING, INT>           | a MAP<STRING, BIGINT>                | false
          """)
  void aWiderLayoutTakesOlderFilesUnlessATypeChanged(String before, String after, boolean takes) {
    for (String first : List.of("plain INT, ", "`needs mapping` INT, ")) {
      TableLayout written = layout(first + before);
      TableLayout wider = widen(written, first + after);

      assertThat(wider.takesFilesOf(written)).as(first).isEqualTo(takes);
      assertThat(written.takesFilesOf(wider)).as(first).isEqualTo(before.equals(after));
    }
  }

  @Test
  void aLayoutTakesNoFilesThatArePartitionedOtherwise() {
    TableLayout written = layout("id BIGINT, k INT", "k");

    assertThat(layout("id BIGINT, k INT").takesFilesOf(written)).isFalse();
    assertThat(widen(written, "id BIGINT, k BIGINT").takesFilesOf(written)).isFalse();
    assertThat(widen(written, "id BIGINT, k INT, b INT").takesFilesOf(written)).isTrue();
  }

  @Test
  void oneCommitSwapsAllFilesAndATypeButNotPastAnotherWritersAppend() throws Exception {
    start(layout("id BIGINT"));
    TableLayout narrow = sink.current().layout();
    Object[] one = row(1);
    commit(adding(narrow, one));
    TableChange overtaken = wideningIds();
    appendAsAnotherWriter(adding(narrow, one).adds().get(0));

    assertThat(sink.commit(overtaken, nextRecord(), NOTHING))
        .isInstanceOf(CommitResult.Conflict.class);
    assertThat(liveFiles(sink.current())).hasSize(2).containsAll(overtaken.removes());
    commit(wideningIds());

    TableState stored = sink.latest().orElseThrow();
    assertThat(stored.layout().schema()).isEqualTo(schema("id DECIMAL(20, 0)"));
    assertThat(stored.countFiles()).isEqualTo(1);
    assertThat(sink.rewindSinceLastRecord(stored)).isEmpty();
    assertThat(idsReadIndependently()).containsExactly(1L, 1L);
  }

  private TableChange wideningIds() throws IOException {
    TableState base = sink.current();
    StructType wider = schema("id DECIMAL(20, 0)");
    assertThat(sink.waysToWiden(base, wider)).contains(Widening.REWRITE);
    TableLayout layout = sink.rewrittenLayout(base.layout(), wider);
    try (var writer = new RowWriter(dataFiles(layout))) {
      for (LiveFile live : liveFiles(base)) {
        base.rowsOf(live)
            .forEach(
                dataFiles(base.layout()),
                old -> {
                  Object[] row = row(old.getLong(wider.size() - 1));
                  row[row.length - 1] = Decimal.apply(old.getLong(wider.size() - 1), 20, 0);
                  writer.write(row);
                });
      }
      return new TableChange(base, layout, writer.finish(), liveFiles(base));
    }
  }

  @Test
  void aDraftWhoseOwnColumnWidenedIsAsIfItHadBeenWideAtOnce() {
    TableLayout table = layout("id BIGINT");
    TableLayout narrow = sink.draftLayout(table, schema("id BIGINT, n ARRAY<INT>"));

    assertThat(sink.draftLayout(narrow, schema("id BIGINT, n ARRAY<DOUBLE>")))
        .isEqualTo(widen(table, "id BIGINT, n ARRAY<DOUBLE>"));
  }

  @Test
  void upkeepNeitherMergesNorSweepsDuringARewrite() throws Exception {
    start(layout("id BIGINT"));
    List<DataFile> small = new ArrayList<>();
    for (long id = 0; id < 16; id++) {
      small.addAll(adding(id).adds());
    }
    commit(new TableChange(sink.current(), sink.current().layout(), small, List.of()));
    var uncommitted = adding(99).adds().get(0).in(table);
    TableUpkeep upkeep = upkeep(new ReentrantLock());
    var round =
        new FutureTask<>(
            () -> {
              upkeep.compact();
              upkeep.sweep(nextMonth(), nextMonth());
              return sink.current().countFiles();
            });

    sink.rewriteLock().writeLock().lock();
    new Thread(round).start();

    assertThat(round.get()).isEqualTo(16);
    assertThat(fileSystem().exists(uncommitted)).isTrue();
  }

  @Test
  void rowsAreRemovedOnceAndOnlyFromFilesThatMayHoldThem() throws Exception {
    start(layout("id BIGINT"));
    commit(adding(1, 2));
    commit(adding(3));
    Map<LiveFile, RowRemoval> plan =
        sink.planRemoval(sink.current(), Set.of(new RowSet("/2", VERSION)));
    assertThat(plan).hasSize(1);

    commit(removing(plan));

    assertThat(sink.commit(removing(plan), nextRecord(), NOTHING))
        .isInstanceOf(CommitResult.Conflict.class);
    assertThat(idsReadIndependently()).containsExactlyInAnyOrder(1L, 3L);
  }

  @Test
  void upkeepMergesFilesAndSweepsAllThatIsNeitherNeededNorInFlight() throws Exception {
    start(layout("id BIGINT"));
    List<Long> ids = LongStream.range(0, 16).boxed().toList();
    List<DataFile> small = new ArrayList<>();
    for (long id : ids) {
      small.addAll(adding(id).adds());
    }
    commit(new TableChange(sink.current(), sink.current().layout(), small, List.of()));
    var uncommitted = adding(99).adds().get(0).in(table);
    var foreign = anotherWritersFile();
    fileSystem().create(foreign).close();
    TableUpkeep upkeep = upkeep(new ReentrantLock());

    upkeep.compact();
    assertThat(sink.current().countFiles()).isEqualTo(1);

    // As if the store's clock were half an hour behind.
    upkeep.sweep(nextMonth(), Instant.now().plus(Duration.ofMinutes(30)));
    assertThat(fileSystem().exists(uncommitted)).isTrue();
    upkeep.sweep(nextMonth(), nextMonth());
    assertThat(fileSystem().exists(uncommitted)).isFalse();
    assertThat(fileSystem().exists(foreign)).isTrue();
    assertThat(idsReadIndependently()).containsExactlyInAnyOrderElementsOf(ids);
  }

  @Test
  void everyPartitionValueThatTheRulesAllowComesBackExactly() throws IOException {
    List<String> texts =
        List.of(
            "a\0b",
            "\n\r\t\u007f\u2028",
            ".",
            "..",
            "../../x",
            "a:b",
            "50%",
            "%2F",
            "end ",
            "?#*[\\\"",
            "__HIVE_DEFAULT_PARTITION__",
            "😀".repeat(1024),
            "😀".repeat(1023) + "x");
    List<LocalDate> days = List.of(LocalDate.of(1, 1, 1), LocalDate.of(9999, 12, 31));
    // Twelve columns of such values are more than any store's longest path.
    List<String> columns = new ArrayList<>(List.of("day", "_" + "é".repeat(300)));
    IntStream.range(0, 11).forEach(n -> columns.add("k" + n));
    start(layout("id BIGINT, day DATE", columns.toArray(String[]::new)));
    var rules = new RowRules(sink.current().layout());
    List<Object[]> rows = new ArrayList<>();
    List<Row> expected = new ArrayList<>();
    for (String text : texts) {
      LocalDate day = days.get(rows.size() % 2);
      Object[] values = new Object[columns.size()];
      Arrays.fill(values, UTF8String.fromString(text));
      values[0] = (int) day.toEpochDay();
      Object[] row = row(1, values);
      rows.add(row);
      rules.check(row, rows.size());
      expected.add(RowFactory.create(day, text, text));
    }

    commit(adding(sink.current().layout(), rows.toArray(Object[][]::new)));
    TableUpkeep upkeep = upkeep(new ReentrantLock());
    upkeep.compact();
    upkeep.sweep(nextMonth(), nextMonth());

    assertThat(readBySpark("day", "`" + columns.get(1) + "`", "k10"))
        .containsExactlyInAnyOrderElementsOf(expected);
    commit(removing(sink.planRemoval(sink.current(), Set.of(new RowSet("/1", VERSION)))));
    assertThat(sink.current().hasFiles()).isFalse();
  }

  protected TableLayout layout(String columns, String... partitionBy) {
    return sink.newLayout(schema(columns), List.of(partitionBy));
  }

  protected static TableLayout widen(TableLayout layout, String columns) {
    return layout.widenedTo(schema(columns));
  }

  protected static StructType schema(String columns) {
    return StructType.fromDDL(OwnColumns.SCHEMA.toDDL() + ", " + columns);
  }

  protected void start(TableLayout layout) throws IOException {
    sink.fence(TableChange.none(sink.create(layout)), new RecordId(1, 0));
  }

  protected RecordId nextRecord() {
    return new RecordId(1, ++records);
  }

  protected void commit(TableChange change) {
    assertThat(sink.commit(change, nextRecord(), NOTHING)).isEqualTo(COMMITTED);
  }

  /** A row of the source file that is named after its id. */
  protected static Object[] row(long id, Object... others) {
    StructType own = OwnColumns.SCHEMA;
    Object[] row = new Object[own.size() + 1 + others.length];
    row[own.fieldIndex(OwnColumns.FILE_PATH)] = UTF8String.fromString("/" + id);
    row[own.fieldIndex(OwnColumns.FILE_VERSION)] = UTF8String.fromString(VERSION);
    row[own.size()] = id;
    System.arraycopy(others, 0, row, own.size() + 1, others.length);
    return row;
  }

  protected TableChange adding(long... ids) throws IOException {
    return adding(
        sink.current().layout(),
        Arrays.stream(ids).mapToObj(id -> row(id)).toArray(Object[][]::new));
  }

  protected TableChange adding(TableLayout layout, Object[]... rows) throws IOException {
    try (var writer = new RowWriter(dataFiles(layout))) {
      for (Object[] row : rows) {
        writer.write(row);
      }
      return new TableChange(sink.current(), layout, writer.finish(), List.of());
    }
  }

  protected TableChange removing(Map<LiveFile, RowRemoval> plan) throws IOException {
    TableState base = sink.current();
    DataFiles files = dataFiles(base.layout());
    try (var writer = new RowWriter(files)) {
      for (RowRemoval removal : plan.values()) {
        assertThat(removal.run(files, writer)).isTrue();
      }
      return new TableChange(base, base.layout(), writer.finish(), List.copyOf(plan.keySet()));
    }
  }

  protected DataFiles dataFiles(TableLayout layout) {
    return new DataFiles(table, hadoop, layout, Compression.ZSTD);
  }

  protected TableUpkeep upkeep(Lock commitLock) {
    return sink.upkeep(commitLock, this::dataFiles, scratch);
  }

  protected FileSystem fileSystem() throws IOException {
    return anotherWritersFile().getFileSystem(hadoop);
  }

  protected static List<LiveFile> liveFiles(TableState state) throws IOException {
    List<LiveFile> files = new ArrayList<>();
    state.forEachFile(files::add);
    return files;
  }

  private List<Row> readBySpark(String... columns) {
    SparkSession spark = TestSpark.session();
    hadoopSettings().forEach(spark.sparkContext().hadoopConfiguration()::set);
    return TablesInSpark.rows(spark, table, sink.current()).selectExpr(columns).collectAsList();
  }

  protected static Instant nextMonth() {
    return Instant.now().plus(Duration.ofDays(31));
  }
}
