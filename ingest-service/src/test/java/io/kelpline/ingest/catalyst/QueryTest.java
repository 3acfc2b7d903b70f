package io.kelpline.ingest.catalyst;

import static org.apache.spark.unsafe.types.UTF8String.fromString;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.engine.sql.QueryOutline;
import io.kelpline.engine.sql.RowQuery;
import io.kelpline.engine.sql.SqlCompiler;
import io.kelpline.engine.transform.Transform;
import io.kelpline.ingest.Shared;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueryTest {
  private static final SqlCompiler SQL = SqlCompiler.installed();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT 1 AS id                                            | without FROM source
          SELECT id, FROM source WHERE                              | does not parse
          SELECT a.id FROM source a JOIN source b ON a.id = b.id    | a join
          SELECT count(*) AS n FROM source                          | an aggregate (count)
          SELECT id FROM source GROUP BY id                         | an aggregate (GROUP BY)
          SELECT row_number() OVER (ORDER BY id) AS n FROM source   | a window
          SELECT id FROM source WHERE id IN (SELECT id FROM source) | a subquery
          SELECT (SELECT 1) AS n FROM source                        | a subquery
          SELECT DISTINCT id FROM source                            | DISTINCT
          SELECT id FROM source LIMIT 5                             | LIMIT
          SELECT id FROM orders                                     | it reads orders
          DROP TABLE source                                         | not a plain SELECT
          SELECT nosuch(id) AS n FROM source                        | no function nosuch
          SELECT reflect('java.util.UUID', 'randomUUID') AS n FROM source | runs Java code
          SELECT from_xml(x, 'a INT', map('rowValidationXSDPath', 'a.xsd')) AS v FROM source | reads a file
          SELECT schema_of_xml('<a/>', map(lower('A'), 'b')) AS v FROM source | written as map('name'
          SELECT id + 1 FROM source                                 | add AS and a name
          SELECT id, name AS ID FROM source                         | two columns named
          SELECT id AS _ingested_at FROM source                     | cannot be named
          SELECT _rescued_data AS r FROM source                     | can know only _file_path
          SELECT transform(a, x -> _rescued_data) AS r FROM source  | can know only _file_path
          SELECT INTERVAL 1 DAY AS d FROM source                    | a table cannot hold
          """)
  void whatIsNotRowByRowIsRefusedWithTheReason(String query, String reason) {
    assertThatThrownBy(
            () ->
                Transform.of(Options.of(Map.of("transform", query))).orElseThrow().declaredResult())
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll("Option transform", reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT id, sha2(email, 256) AS who FROM source WHERE n > 0     | id email n |       | email n  | false
          SELECT * EXCEPT (email) FROM source                            |            | email | email    | true
          SELECT * EXCEPT (email), md5(email) AS email FROM source       | email      |       | email    | true
          SELECT * EXCEPT (user.email) FROM source                       | user       |       | user     | true
          SELECT inline(Records) FROM source                             | Records    |       | Records  | false
          SELECT id, i.sku FROM source LATERAL VIEW explode(items) AS i  | id items   |       | items    | false
          SELECT user.name, tags[0] AS tag FROM source                   | user tags  |       | user tags | false
          SELECT id, address.* FROM source                               | id address |       | address  | false
          SELECT transform(ks, k -> get_json_object(doc, k)) AS v FROM source | ks doc |     | ks doc   | false
          SELECT a AS b, b AS a FROM source                              | a b        |       | b        | false
          SELECT * FROM source s WHERE s.n > 0                           | s n        |       |          | true
          WITH a AS (SELECT * FROM source) SELECT id FROM a              | id         |       |          | false
          """)
  void anOutlineSaysWhatIsReadAndWhatIsHidden(
      String query, String read, String dropped, String hidden, boolean copiesOthers)
      throws Exception {
    QueryOutline outline = SQL.outline(query);

    assertThat(outline.read()).containsExactlyInAnyOrderElementsOf(words(read));
    assertThat(outline.dropped()).containsExactlyInAnyOrderElementsOf(words(dropped));
    assertThat(outline.hidden()).containsExactlyInAnyOrderElementsOf(words(hidden));
    assertThat(outline.copiesOthers()).isEqualTo(copiesOthers);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT coalesce(after.k, before.k) AS k FROM source             | after STRUCT<a: INT>, before STRUCT<a: INT>
          SELECT a.x.y AS p, b.x.y AS q, c[0].x AS r, d['k'] AS s FROM source | id INT
          SELECT i.k AS p, j.k AS q FROM source LATERAL VIEW explode(a) AS i LATERAL VIEW explode(b) AS j | a ARRAY<STRUCT<n: INT>>, b ARRAY<STRUCT<n: INT>>
          SELECT size(a) AS n, array_join(b, ',') AS j, map_keys(m) AS k, element_at(c, 1) AS e FROM source | id INT
          SELECT eventName, who.arn FROM (SELECT inline(Records) FROM source) | Records ARRAY<STRUCT<id: INT>>
          SELECT eventName, who.arn FROM (SELECT inline(Records) FROM source) | id INT
          SELECT from_xml(CAST(x AS STRING), 'a INT', map('mode', 'FAILFAST')) AS v FROM source | id INT
          SELECT id, address.* FROM source | id INT
          SELECT transform(items, i -> i.price * i.n) AS sums FROM source | id INT
          SELECT * EXCEPT (a, b.c), to_date(ts) AS day, year(ts) AS y FROM source WHERE NOT hidden | id INT
          """)
  void aQueryCompilesForASourceThatLacksWhatItNames(String query, String ddl) throws Exception {
    StructType source = StructType.fromDDL(ddl);

    assertThat(SQL.query(query, source).input()).isNotEqualTo(source);
  }

  @Test
  void aLambdaSeesWhatIsKnownOfTheFile() throws Exception {
    RowQuery query =
        SQL.query(
            "SELECT array_join(transform(array(1, 2), i -> concat(_file_path, transform(array(id), j -> i + j + _row_number)[0])), ' ') AS s FROM source",
            StructType.fromDDL("id BIGINT"));
    List<String> rows = new ArrayList<>();
    RowQuery.Run run = query.start(Instant.EPOCH);
    run.enter("/a", Instant.EPOCH, row -> rows.add(String.valueOf(row.get(0))));

    run.accept(new Object[] {10L}, 100);

    assertThat(rows).containsExactly("/a111 /a112");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "WITH t AS (SELECT kind, CAST(v AS INT) AS n, CAST(v AS DATE) AS unused FROM source) SELECT n FROM t WHERE kind = 'n'",
        "WITH t AS (SELECT CAST(v AS INT) AS n FROM source WHERE kind = 'n') SELECT n FROM t WHERE n BETWEEN 1 AND 9",
        "SELECT CAST(v AS INT) AS n FROM source WHERE kind = 'n' AND CAST(v AS INT) BETWEEN 1 AND 9",
        "FROM source |> EXTEND nullif(CAST(v AS INT), 0) AS n |> WHERE kind = 'n' AND n > 0 |> SELECT n",
      })
  void whatAFilterLeavesOutIsNotComputed(String query) throws Exception {
    List<Object> rows = new ArrayList<>();
    RowQuery.Run run =
        SQL.query(query, StructType.fromDDL("kind STRING, v STRING")).start(Instant.EPOCH);
    run.enter("/a", Instant.EPOCH, row -> rows.add(row.get(0)));

    run.accept(new Object[] {fromString("word"), fromString("seven")}, 1);
    run.accept(new Object[] {null, fromString("seven")}, 2);
    run.accept(new Object[] {fromString("n"), fromString("7")}, 3);

    assertThat(rows).containsExactly(7);
  }

  @Test
  void theOnlyFieldThatIsTakenOfAnItemIsStillACopy() throws Exception {
    RowQuery query =
        SQL.query(
            "SELECT o.no, i.qty FROM source LATERAL VIEW explode(o.items) AS i",
            StructType.fromDDL("o STRUCT<no: INT, items: ARRAY<STRUCT<sku: STRING, qty: INT>>>"));

    assertThat(query.provenance()).allMatch(column -> !column.copies().isEmpty());
  }

  private static List<String> words(String text) {
    return text == null ? List.of() : List.of(text.split(" ", -1));
  }

  /** Fails when an upgrade of Spark changes what its internal classes do. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id * 2 AS d, d + 1 AS e, upper(name) AS u, nvl(name, '-') AS n, id BETWEEN 1 AND 2 AS b, try_cast(name AS INT) AS t, date_add(DATE '2026-03-01', CAST(id AS INT)) AS day FROM source WHERE id IN (1, 3) OR name LIKE 'b%'",
        "SELECT id, p, i.* FROM source LATERAL VIEW OUTER posexplode(items) AS p, i",
        "SELECT nullif(nullif(name, '7'), 'N/A') AS n FROM source WHERE nullif(id, 3) BETWEEN 1 AND 5",
        "SELECT id, inline(items) FROM source",
        "SELECT s.id, x.n FROM source s, LATERAL inline(s.items) x WHERE x.n > 1",
        "SELECT transform(filter(items, i -> i.n > 1), i -> i.n + id) AS a, to_json(struct(*)) AS j, from_json('{\"k\":1}', 'k INT').k AS k FROM source",
        "SELECT id, 'a' AS side FROM source UNION ALL SELECT -id, name FROM source WHERE id > 1",
      })
  void aQueryGivesWhatASparkSessionGives(String query) throws Exception {
    Dataset<Row> source =
        Shared.spark()
            .sql(
                "SELECT * FROM VALUES (1L, '7', array(named_struct('n', 1), named_struct('n', 2))), (2L, 'b', array()), (3L, NULL, NULL) AS v(id, name, items)");
    source.createOrReplaceTempView("source");
    RowQuery compiled = SQL.query(query, source.schema());
    List<Object> rows = new ArrayList<>();
    RowQuery.Run run = compiled.start(Instant.EPOCH);
    run.enter(
        "/in/a.json",
        Instant.EPOCH,
        result -> {
          Object[] values = new Object[compiled.result().size()];
          Arrays.setAll(values, result::get);
          rows.add(
              CatalystTypeConverters.convertToScala(
                  new GenericInternalRow(values), compiled.result()));
        });
    for (Row row : source.collectAsList()) {
      run.accept(((GenericInternalRow) CatalystTypeConverters.convertToCatalyst(row)).values(), 1);
    }

    assertThat(rows)
        .isNotEmpty()
        .map(Object::toString)
        .containsExactlyInAnyOrderElementsOf(
            Lists.transform(Shared.spark().sql(query).collectAsList(), Row::toString));
  }
}
