package io.kelpline.formats.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.core.UsageException;
import io.kelpline.core.options.Options;
import io.kelpline.formats.Format;
import io.kelpline.formats.Schemas;
import io.kelpline.formats.Table;
import java.util.List;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HintTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          user.age INT                  | {"user":{"name":"a","age":"7"}} | user:struct<age:int,name:string>        | user={age=7 name=a}
          `user.age` INT                | {"user.age":"7"}                | user.age:int                            | user.age=7
          `a b`.`c.``d` INT             | {"a b":{"c.`d":"7"}}            | a b:struct<c.`d:int>                    | a b={c.`d=7}
          a.b INT, a STRUCT<b:DATE,c:INT> | {"a":{"b":"7"}}               | a:struct<b:int,c:int>                   | a={b=7}
          a INT COMMENT 'x.y, z', b.c INT | {"a":1}                       | a:int,b:struct<c:int>                   | a=1
          users.element.age INT         | {"users":[{"n":"a","age":"7"}]} | users:array<struct<n:string,age:int>>   | users=[{n=a age=7}]
          ids.ELEMENT TINYINT           | {"ids":[1,300]}                 | ids:array<tinyint>                      | ids=[1, null] rescued={'ids[1]':300}
          atom.element STRING           | {"atom":{"element":1}}          | atom:struct<element:string>             | atom={element=1}
          price.value DECIMAL(9,2)      | {"price":{"value":1.5,"n":1}}   | price:struct<value:decimal(9,2),n:bigint> | price={value=1.5 n=1}
          m MAP<STRING,DATE>, m.value INT | {"m":{"a":"7"}}               | m:map<string,int>                       | m=[a]->[7]
          """)
  void aHintTypesTheColumnAtItsPath(String hints, String json, String columns, String row) {
    Table table = new Table(Format.JSON, "schemaHints", hints);

    assertThat(table.load(json)).containsExactly(row);
    assertThat(table.columns()).isEqualTo(columns);
    assertThat(Schemas.conflicts(table.schema, hinted(hints))).isEmpty();
  }

  @Test
  void aHintGoesOverOnePartOfTheSchema() {
    Table table =
        new Table(Format.JSON, "schema", "u STRUCT<a: DATE, b: DATE>", "schemaHints", "u.a INT");

    assertThat(table.columns()).isEqualTo("u:struct<a:int,b:date>");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rescue", "failOnNewColumns"})
  void aHintThroughAnArrayAddsItsColumnInEveryMode(String mode) {
    Table table =
        new Table(Format.JSON, "schemaHints", "u.element.a INT", "schemaEvolutionMode", mode)
            .having("id BIGINT");

    assertThat(table.load("{\"id\":1,\"u\":[{\"a\":2}]}")).containsExactly("id=1 u=[{a=2}]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a. INT",
        "a.b",
        "a.`` INT",
        "_file_path.a INT",
        "a STRUCT<b.c: INT>",
        "a.b INT, A.B INT"
      })
  void aFaultyHintIsRefused(String hints) {
    assertThatThrownBy(() -> Schemas.initial(hinted(hints)))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("user.age INT");
  }

  @Test
  void eachDifferenceFromTheTableIsAConflict() {
    StructType table =
        StructType.fromDDL(
            "id INT, `Ship To` STRING, u STRUCT<a: BIGINT, b: DATE>, l ARRAY<STRUCT<a: DATE>>, m MAP<STRING, INT>, s STRING");
    Options options =
        hinted(
                "ID BIGINT, `ship to` INT, u.a INT, u.b DATE, u.c INT, l.element.a INT, m.key INT, m.value INT, s.x INT")
            .with("schema", "fresh INT, id INT");

    List<String> found =
        Schemas.conflicts(table, options).stream()
            .map(
                c ->
                    c.column()
                        + " "
                        + c.actual().catalogString()
                        + " "
                        + c.declared().catalogString())
            .toList();

    assertThat(found)
        .containsExactlyInAnyOrder(
            "id int bigint",
            "`Ship To` string int",
            "u.a bigint int",
            "l.element.a date int",
            "m.key string int",
            "s string struct<x:int>");
  }

  @Test
  void aFixedFieldNeverWidensAndReadsAsAHintedOne() {
    Metadata fixed = new MetadataBuilder().putBoolean(Schemas.FIXED_TYPE, true).build();
    Table table = new Table(Format.JSON, "schemaHints", "a BIGINT").having("free INT");
    table.schema =
        table
            .schema
            .add("a", DataTypes.IntegerType, true, fixed)
            .add("u", new StructType().add("b", DataTypes.IntegerType, true, fixed));

    assertThat(
            table.load(
                "{\"free\":1.5,\"a\":3000000000,\"u\":{\"b\":1.5}}\n{\"u\":{\"b\":\"007\"}}"))
        .containsExactly("free=1.5 u={} rescued={'a':3000000000,'u.b':1.5}", "u={b=7}");
    assertThat(table.schema.apply("a").metadata()).isEqualTo(fixed);
  }

  private static Options hinted(String hints) {
    return Options.defaults().with("schemaHints", hints);
  }
}
