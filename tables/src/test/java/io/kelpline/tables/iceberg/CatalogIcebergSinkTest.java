package io.kelpline.tables.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.checkpoint.RecordId;
import io.kelpline.core.options.Options;
import io.kelpline.tables.DataFile;
import io.kelpline.tables.TableChange;
import io.kelpline.tables.TableSink;
import io.kelpline.tables.catalog.Tables;
import io.kelpline.testkit.NeedsSeaweedFs;
import io.kelpline.testkit.SharedSeaweed;
import io.kelpline.testkit.StockIceberg;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In SeaweedFS's own catalog, whose commits are not atomic. */
@NeedsSeaweedFs
class CatalogIcebergSinkTest extends IcebergSinkContract {

  @Override
  protected String newLocation() {
    return "iceberg:sinks.t" + UUID.randomUUID().toString().replace("-", "");
  }

  @Override
  protected Map<String, String> tableOptions() {
    return SharedSeaweed.catalog();
  }

  @Override
  protected void deleteTable() {
    StockIceberg.catalog(options, hadoop).dropTable(StockIceberg.nameOf(table), /* purge= */ false);
  }

  @Override
  protected Path anotherWritersFile() {
    return new Path(
        "s3://" + options.under("catalog.").get("prefix") + table.path() + "/data/theirs.parquet");
  }

  @Test
  void aCommitThatNeverReachedTheCatalogIsMadeByTheNextDriverBeforeItsFence() throws Exception {
    try (var front = new CatalogFront()) {
      sink = Tables.open(table, front.through(options), hadoop);
      start(layout("id BIGINT"));
      var frozen = (IcebergState) sink.current();
      TableChange change = adding(1);
      front.nextCommit.set(CatalogFront.Fault.REQUEST_LOST);
      assertThatThrownBy(
              () ->
                  new IcebergCommit(frozen, new SnapshotExpiry(9), Instant.now())
                      .of(change, Optional.of(new RecordId(1, 1))))
          .isInstanceOf(IOException.class);
      TableSink successor = anotherSink();
      TableChange fence = TableChange.none(successor.latest().orElseThrow());
      assertThat(fence.base().lastRecord()).isEqualTo(new RecordId(1, 0));

      assertThatThrownBy(() -> successor.fence(fence, new RecordId(2, 0)))
          .hasMessageContaining("begun first");

      assertThat(successor.latest().orElseThrow().lastRecord()).isEqualTo(new RecordId(1, 1));
      assertThat(idsReadIndependently()).containsExactly(1L);
    }
  }

  @ParameterizedTest
  @CsvSource({"REQUEST_LOST, false", "ANSWER_LOST, false", "REQUEST_LOST, true"})
  void aCommitWithoutAnAnswerLandsOnce(CatalogFront.Fault fault, String atomic) throws Exception {
    try (var front = new CatalogFront()) {
      sink = Tables.open(table, front.through(options).with("atomicCatalog", atomic), hadoop);
      start(layout("id BIGINT"));

      front.nextCommit.set(fault);
      commit(adding(1));

      assertThat(front.nextCommit).hasNullValue();
      assertThat(idsReadIndependently()).containsExactly(1L);
    }
  }

  @Test
  void aTokenThatHasRunOutIsAnOutageAndANewOneIsFetched() throws Exception {
    try (var front = new CatalogFront()) {
      sink = Tables.open(table, front.through(options), hadoop);
      start(layout("id BIGINT"));

      front.tokensRevoked.incrementAndGet();
      commit(adding(1));

      assertThat(idsReadIndependently()).containsExactly(1L);
    }
  }

  @Test
  void aCommitThatAnotherEnginesHasOverwrittenIsMadeAgain() throws Exception {
    start(layout("id BIGINT"));
    commit(adding(1));
    TableMetadata before = metadata();
    DataFile theirs = adding(2).adds().get(0);
    commit(adding(3));

    // What is left when the other engine's write comes second.
    TableOperations other = ((HasTableOperations) stock()).operations();
    TableMetadata ours = other.current();
    other.commit(
        ours,
        TableMetadata.buildFrom(ours)
            .setBranchSnapshot(before.currentSnapshot().snapshotId(), SnapshotRef.MAIN_BRANCH)
            .removeSnapshots(List.of(ours.currentSnapshot()))
            .setProperties(before.properties())
            .build());
    appendAsAnotherWriter(theirs);
    assertThat(idsReadIndependently()).containsExactlyInAnyOrder(1L, 2L);

    commit(adding(4));

    assertThat(idsReadIndependently()).containsExactlyInAnyOrder(1L, 2L, 3L, 4L);
  }

  @Test
  void aStoreThatCannotCreateExclusivelyIsRefusedUnlessTheCatalogIsVouchedFor() throws Exception {
    sink.create(layout("id BIGINT"));
    hadoop.set("fs.s3.impl.disable.cache", "true");
    hadoop.set("fs.s3a.create.conditional.enabled", "false");
    sink = anotherSink();

    assertThatThrownBy(() -> start(layout("id BIGINT")))
        .hasMessageContainingAll("could not be fenced off", "atomicCatalog=true");

    options = options.with("atomicCatalog", "true");
    sink = anotherSink();
    start(layout("id BIGINT"));
    assertThat(Tables.namesIn(table.parent(), options)).contains(table.names().get(1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          catalog.s3.secret-access-key | wrong-secret | refuses these credentials
          catalog.rest.auth.type       | none         | refuses these credentials
          catalog.prefix               | nowhere      | table bucket nowhere not found
          catalog.uri                  | s3://lake    | needs the option catalog.uri
          catalog.type                 | hive         | can only be rest
          """)
  void aWrongSettingIsNamedAtTheFirstLook(String option, String value, String says) {
    options = options.with(option, value);

    assertThatThrownBy(() -> anotherSink().latest()).hasMessageContaining(says);
  }

  @Test
  void aWrongNameOrAddressIsNamedAndASecretThatTheServerQuotesIsNot() throws Exception {
    Options gone;
    try (var front = new CatalogFront()) {
      gone = front.through(options);
      Options wrong = gone.with("catalog.credential", "reader:hunter2");
      assertThatThrownBy(() -> Tables.open(table, wrong, hadoop).latest())
          .hasMessageContainingAll("refuses these credentials", "client_secret=***")
          .hasMessageNotContaining("hunter2")
          .hasNoCause();
    }
    assertThatThrownBy(() -> Tables.open(table, gone, hadoop).latest())
        .hasMessageContainingAll("Connection refused", "catalog.uri");
    assertThatThrownBy(() -> Tables.open(table.parent().child("Orders"), options, hadoop).latest())
        .hasMessageContaining("table name must");
  }
}
