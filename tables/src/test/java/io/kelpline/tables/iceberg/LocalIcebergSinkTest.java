package io.kelpline.tables.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.checkpoint.RowSet;
import io.kelpline.core.Outages;
import io.kelpline.core.options.Options;
import io.kelpline.core.store.Location;
import io.kelpline.formats.OwnColumns;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.PartitionTerm;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableLayout;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.TableState;
import io.kelpline.tables.TableUpkeep;
import io.kelpline.tables.TestSpark;
import io.kelpline.tables.Widening;
import io.kelpline.tables.catalog.Tables;
import io.kelpline.tables.catalog.TablesInSpark;
import io.kelpline.tables.storage.HadoopSettings;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.TypeUtil;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Also what is Iceberg's own and the same on every kind of storage. */
class LocalIcebergSinkTest extends IcebergSinkContract {

  @Override
  protected String newLocation() {
    return scratch.resolve("a table: 100%").toString();
  }

  @Test
  void aWriterThatWasFrozenWhileItsVersionWasDeletedCannotCommit() throws Exception {
    start(layout("id BIGINT"));
    stock().updateProperties().set(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "1").commit();
    sink.refresh();
    var store = new PathStore(table, new MetadataFiles(FreezingDisk.in(hadoop), written -> {}));
    var base = new IcebergState(store, store.load().orElseThrow());
    FreezingDisk.MEANWHILE.set(this::goOnUntilOldVersionsAreDeleted);
    var late = new TableChange(base, base.layout(), adding(9).adds(), List.of());

    assertThatThrownBy(
            () ->
                new IcebergCommit(base, new SnapshotExpiry(10), Instant.now())
                    .of(late, Optional.of(new RecordId(1, 99))))
        .hasMessageContaining("has gone on far beyond");

    assertThat(fileSystem().exists(inMetadata("v4.metadata.json"))).isFalse();
    assertThat(idsReadIndependently()).containsExactlyInAnyOrder(1L, 2L, 3L);
  }

  private void goOnUntilOldVersionsAreDeleted() throws IOException {
    for (long id = 1; id <= 3; id++) {
      commit(adding(id));
    }
    await().until(() -> !fileSystem().exists(inMetadata("v4.metadata.json")));
  }

  /** A disk that runs something once, between a commit's checks and its exclusive create. */
  public static final class FreezingDisk extends LocalFileSystem {

    private static final AtomicReference<Outages.Action> MEANWHILE = new AtomicReference<>();

    static Configuration in(Configuration hadoop) {
      var settings = new Configuration(hadoop);
      settings.set("fs.file.impl", FreezingDisk.class.getName());
      return settings;
    }

    public FreezingDisk() {
      setWriteChecksum(false);
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
      Outages.Action meanwhile =
          path.getName().equals("v4.gz.metadata.json") ? MEANWHILE.getAndSet(null) : null;
      if (meanwhile != null) {
        meanwhile.run();
      }
      return super.getFileStatus(path);
    }
  }

  @Test
  void aVersionThatAnotherEngineHasOverwrittenIsCommittedAgainButAFenceNotOverARivals()
      throws Exception {
    start(layout("id BIGINT"));
    commit(adding(1));
    fileSystem().delete(inMetadata("v3.metadata.json"), false);
    Files.writeString(hint(), "2");
    appendAsAnotherWriter(adding(2).adds().get(0));

    upkeep(new ReentrantLock()).noticeOtherWriters();
    assertThat(idsReadIndependently()).containsExactlyInAnyOrder(1L, 2L);

    sink.fence(TableChange.none(sink.current()), new RecordId(2, 0));
    fileSystem().delete(inMetadata("v5.metadata.json"), false);
    TableSink rival = anotherSink();
    rival.fence(TableChange.none(rival.latest().orElseThrow()), new RecordId(2, 0));
    assertThatThrownBy(sink::refresh).hasMessageContaining("has taken over");
  }

  @Test
  void aHintThatIsBehindIsPassedOverAndMended() throws Exception {
    start(layout("id BIGINT"));
    commit(adding(1));
    Files.writeString(hint(), "1");

    assertThat(anotherSink().latest().orElseThrow().lastRecord()).isEqualTo(new RecordId(1, 1));
    upkeep(new ReentrantLock()).noticeOtherWriters();
    assertThat(hint()).hasContent("3");
  }

  @Test
  void aFolderWithoutAHintIsACatalogsAndACopyWouldWriteIntoItsOriginal() throws Exception {
    start(layout("id BIGINT"));
    Location copy = Location.parse("TABLE", scratch.resolve("copy").toString());
    FileUtils.copyDirectory(new File(table.path()), new File(copy.path()));
    TableSink ofCopy = Tables.open(copy, Options.defaults(), hadoop);

    assertThatThrownBy(() -> ofCopy.requireWritable(ofCopy.latest().orElseThrow()))
        .hasMessageContaining("says that it is at file://" + table);
    fileSystem().delete(inMetadata("version-hint.text"), false);
    assertThatThrownBy(() -> anotherSink().latest())
        .hasMessageContaining("seems to belong to a catalog");
  }

  @Test
  void anExistingTablesFormatIsDetectedAndCannotChange() throws Exception {
    start(layout("id BIGINT"));
    TableSink asDelta = Tables.open(table, Options.of(Map.of("tableFormat", "delta")), hadoop);

    assertThat(Tables.open(table, Options.defaults(), hadoop).latest())
        .containsInstanceOf(IcebergState.class);
    assertThat(Tables.namesIn(table.parent(), Options.defaults())).containsExactly("a table: 100%");
    assertThatThrownBy(() -> asDelta.requireWritable(asDelta.latest().orElseThrow()))
        .hasMessageContaining("Set tableFormat=iceberg");
  }

  @Test
  void itGoesOnWhenAnotherEngineTurnsToZippedMetadata() throws Exception {
    start(layout("id BIGINT"));
    stock().updateProperties().set(TableProperties.METADATA_COMPRESSION, "gzip").commit();

    commit(adding(1));

    assertThat(metadata().metadataFileLocation()).endsWith("v4.gz.metadata.json");
    assertThat(idsReadIndependently()).containsExactly(1L);
  }

  @Test
  void readersPruneByStatisticsAndPartitionsAndGetExactExtremes() throws Exception {
    start(
        layout(
            "id BIGINT, at TIMESTAMP, price DECIMAL(9, 2), name STRING, ok BOOLEAN, x DOUBLE",
            "day(at)",
            "bucket(4, id)",
            "truncate(1, name)"));
    long day = TimeUnit.DAYS.toMicros(1);
    for (int id = 1; id <= 3; id++) {
      Object[] row =
          row(
              id,
              id * day + 123_456,
              Decimal.apply(id * 150L, 9, 2),
              UTF8String.fromString(id + "é".repeat(40)),
              id == 3,
              id == 1 ? Double.NaN : -1.0 / id);
      commit(adding(sink.current().layout(), row));
    }

    for (var filter :
        List.of(
            Expressions.equal("id", 3L),
            Expressions.greaterThan("at", 3 * day + 123_455),
            Expressions.greaterThan("price", new BigDecimal("3.00")),
            Expressions.equal("name", 3 + "é".repeat(40)),
            Expressions.equal("ok", true),
            Expressions.equal(OwnColumns.FILE_PATH, "/3"))) {
      assertThat(stock().newScan().filter(filter).planFiles()).as(filter.toString()).hasSize(1);
      assertThat(IcebergGenerics.read(stock()).where(filter).build())
          .map(row -> row.getField("id"))
          .containsExactly(3L);
    }
    assertThat(IcebergGenerics.read(stock()).where(Expressions.isNaN("x")).build()).hasSize(1);
    var newest =
        TablesInSpark.rows(TestSpark.session(), table, sink.current())
            .selectExpr("max(at)", "min(price)");
    assertThat(newest.queryExecution().executedPlan().toString()).contains("LocalTableScan");
    assertThat(newest.first().toString()).isEqualTo("[1970-01-04T00:00:00.123456Z,1.50]");
  }

  @Test
  void everyFieldHasItsIdInTheDataFile() throws Exception {
    start(layout("id BIGINT, deep MAP<STRING, ARRAY<STRUCT<x: ARRAY<INT>>>>"));
    DataFile file = adding(sink.current().layout(), row(1, (Object) null)).adds().get(0);

    try (var reader = ParquetFileReader.open(HadoopInputFile.fromPath(file.in(table), hadoop))) {
      assertThat(reader.getFileMetaData().getSchema().getColumns())
          .allSatisfy(
              column -> {
                String path =
                    String.join(".", column.getPath()).replaceAll("\\.(list|key_value)", "");
                assertThat(column.getPrimitiveType().getId().intValue())
                    .isEqualTo(stock().schema().findField(path).fieldId());
              });
    }
  }

  @Test
  void aNameThatIcebergCannotHaveGetsAnotherAndKeepsItsOwnForTheFiles() throws Exception {
    start(layout("id BIGINT", "day(_ingested_at)"));
    String columns =
        "id BIGINT, _deleted BOOLEAN, `a.b` INT, a STRUCT<b: INT>, _ingested_at_day INT";

    commit(adding(widen(sink.current().layout(), columns), row(1, true, 2, null, 3)));

    assertThat(anotherSink().latest().orElseThrow().layout().schema()).isEqualTo(schema(columns));
    assertThat(TypeUtil.indexByName(stock().schema().asStruct()))
        .containsKeys("_source_deleted", "a.b", "a._source_b", "_source_ingested_at_day");
  }

  @Test
  void aBucketWaitsForItsColumnAndTakesItsTypeFromTheFiles() throws Exception {
    start(layout("id BIGINT", "bucket(8, User)", "truncate(2, code)"));
    assertThat(stock().spec().isUnpartitioned()).isTrue();

    TableLayout wider = widen(sink.current().layout(), "id BIGINT, user BIGINT, code DOUBLE");
    commit(adding(wider, row(1, 7L, UTF8String.fromString("1.5"))));

    assertThat(sink.current().layout().schema())
        .isEqualTo(schema("id BIGINT, user BIGINT, code STRING"));
    assertThat(sink.current().layout().partitionTerms())
        .hasToString("[bucket(8, user), truncate(2, code)]");
    assertThat(stock().spec().fields()).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hour(d)            | as that column is DATE
          day(id)            | as that column is BIGINT
          bucket(0, id)      | a number above 0
          bucket(id)         | a number above 0
          day(d), month(d)   | Keep the finer one
          _file_path         | a column of the files
          """)
  void aTransformThatCannotWorkIsRefused(String partitionBy, String why) {
    assertThatThrownBy(
            () -> sink.newLayout(schema("id BIGINT, d DATE"), PartitionTerm.split(partitionBy)))
        .hasMessageContaining(why);
  }

  @Test
  void onlyAPromotionWidensInPlaceAndNothingElseAPartitionsColumn() throws Exception {
    start(layout("id INT, n INT, d DECIMAL(5, 2)", "bucket(4, id)"));
    TableState state = sink.current();
    StructType retyped = schema("id DOUBLE, n INT, d DECIMAL(5, 2)");

    assertThat(sink.waysToWiden(state, schema("id BIGINT, n BIGINT, d DECIMAL(9, 2)")))
        .containsExactly(Widening.IN_PLACE);
    assertThat(sink.waysToWiden(state, schema("id INT, n INT, d DECIMAL(9, 3)")))
        .containsExactly(Widening.REWRITE);
    assertThat(sink.waysToWiden(state, retyped)).isEmpty();
    assertThatThrownBy(() -> sink.rewrittenLayout(state.layout(), retyped))
        .hasMessageContaining("partitioned, sorted or identified by id");
  }

  @Test
  void upkeepKeepsManifestsSnapshotsAndVersionsFew() throws Exception {
    options = options.with("maxSnapshots", "20");
    sink = anotherSink();
    start(layout("id BIGINT"));
    TableUpkeep upkeep = upkeep(new ReentrantLock());

    for (long id = 0; !upkeep.isDue(); id++) {
      commit(adding(id));
    }
    upkeep.compact();

    assertThat(upkeep(new ReentrantLock()).isDue()).isFalse();
    assertThat(stock().snapshots()).hasSize(20);
    assertThat(stock().currentSnapshot().allManifests(stock().io())).hasSizeLessThan(3);
    assertThat(sink.current().countFiles()).isEqualTo(1);
    assertThat(idsReadIndependently()).hasSize(49).doesNotHaveDuplicates();
    await().until(() -> metadataFiles("v\\d.*").length == 31);
  }

  @Test
  void aRemovedFileStaysForTheRetentionAlthoughItsSnapshotHasBeenCrowdedOut() throws Exception {
    options = options.with("maxSnapshots", "1");
    sink = anotherSink();
    start(layout("id BIGINT"));
    TableChange first = adding(1);
    commit(first);
    Path orphan = adding(9).adds().get(0).in(table);
    age(Duration.ofDays(2));
    commit(adding(2));
    age(Duration.ofDays(2));
    commit(removing(sink.planRemoval(sink.current(), Set.of(new RowSet("/1", VERSION)))));
    TableUpkeep upkeep = upkeep(new ReentrantLock());

    upkeep.sweep(Instant.now(), Instant.now());
    assertThat(fileSystem().exists(first.adds().get(0).in(table))).isTrue();
    assertThat(fileSystem().exists(orphan)).isFalse();

    upkeep.sweep(nextMonth(), nextMonth());
    assertThat(fileSystem().exists(first.adds().get(0).in(table))).isFalse();
    assertThat(metadataFiles("snap-.*")).hasSize(1);
    assertThat(idsReadIndependently()).containsExactly(2L);
  }

  private void age(Duration by) {
    for (File file :
        FileUtils.listFiles(new File(table.path()), new String[] {"avro", "parquet"}, true)) {
      assertThat(file.setLastModified(file.lastModified() - by.toMillis())).isTrue();
    }
  }

  @Test
  void removedRowsLeaveAnIdleTablesStorageUnlessATagHoldsThem() throws Exception {
    start(layout("id BIGINT"));
    TableChange first = adding(1);
    commit(first);
    stock().manageSnapshots().createTag("kept", stock().currentSnapshot().snapshotId()).commit();
    TableChange second = adding(2);
    commit(new TableChange(sink.refresh(), second.layout(), second.adds(), List.of()));
    commit(
        removing(
            sink.planRemoval(
                sink.current(), Set.of(new RowSet("/1", VERSION), new RowSet("/2", VERSION)))));

    upkeep(new ReentrantLock()).sweep(nextMonth(), nextMonth());

    assertThat(fileSystem().exists(first.adds().get(0).in(table))).isTrue();
    assertThat(fileSystem().exists(second.adds().get(0).in(table))).isFalse();
  }

  private java.nio.file.Path hint() {
    return java.nio.file.Path.of(table.path(), "metadata/version-hint.text");
  }

  private String[] metadataFiles(String regex) {
    return new File(table.path(), "metadata").list((folder, name) -> name.matches(regex));
  }

  private Path inMetadata(String name) {
    return HadoopSettings.path(table.child("metadata/" + name));
  }
}
