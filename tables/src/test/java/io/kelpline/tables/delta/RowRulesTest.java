package io.kelpline.tables.delta;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kelpline.tables.RowRefusedException;
import io.kelpline.tables.parquet.RowRules;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Beside the Delta layout, since only another writer's table has NOT NULL columns. */
class RowRulesTest {
  static Stream<Arguments> unstorableValues() {
    byte[] loneSurrogate = {(byte) 0xED, (byte) 0xA0, (byte) 0x80};
    return Stream.of(
        Arguments.of("STRING", UTF8String.fromBytes(new byte[] {'a', (byte) 0xFF}), "UTF-8"),
        Arguments.of("STRING", UTF8String.fromBytes(loneSurrogate), "UTF-8"),
        Arguments.of("STRING", UTF8String.fromString("é".repeat(2049)), "longer than 4096 bytes"),
        Arguments.of("DATE", (int) LocalDate.of(10_000, 1, 1).toEpochDay(), "years 1 to 9999"),
        Arguments.of("DATE", (int) LocalDate.of(0, 12, 31).toEpochDay(), "years 1 to 9999"),
        Arguments.of("TIMESTAMP_NTZ", Long.MIN_VALUE, "years 1 to 9999"));
  }

  @ParameterizedTest(name = "{index}: {0}, {2}")
  @MethodSource("unstorableValues")
  void aValueIsRefusedOnlyInAPartitionColumn(String type, Object value, String fault) {
    Object[] row = {value};

    assertThatThrownBy(() -> rules("k " + type, "k").check(row, 7))
        .isInstanceOf(RowRefusedException.class)
        .hasMessageContainingAll("row 7", "partition column k", fault, "Send the file again");
    assertThatNoException().isThrownBy(() -> rules("k " + type).check(row, 7));
  }

  @Test
  void notNullRefusesANullAndAnEmptyPartitionValue() {
    Object[] empty = {UTF8String.EMPTY_UTF8};
    String reason = "row 3 has no usable value for k, which the table declares NOT NULL.";

    assertThatThrownBy(() -> rules("k STRING NOT NULL").check(new Object[1], 3))
        .hasMessageStartingWith(reason);
    assertThatThrownBy(() -> rules("k STRING NOT NULL", "k").check(empty, 3))
        .hasMessageStartingWith(reason);
    assertThatNoException().isThrownBy(() -> rules("k STRING NOT NULL").check(empty, 3));
  }

  @Test
  void eachFileMayHaveTwentyThousandPartitions() throws RowRefusedException {
    RowRules rules = rules("k BIGINT", "k");
    for (long file = 0; file < 2; file++) {
      for (long row = 1; row <= 40_000; row++) {
        rules.check(new Object[] {file * 20_000 + row % 20_000}, row);
      }
    }

    assertThatThrownBy(() -> rules.check(new Object[] {-1L}, 40_001))
        .hasMessageContainingAll("more than 20000 different values of k", "Split the file");
  }

  @Test
  void aFileWithLongValuesMayHaveFewerPartitions() {
    RowRules rules = rules("k STRING", "k");

    assertThatThrownBy(
            () -> {
              for (int row = 1; row <= 5_000; row++) {
                rules.check(new Object[] {UTF8String.fromString("x".repeat(4000) + row)}, row);
              }
            })
        .hasMessageContaining("different values of k");
  }

  private static RowRules rules(String columns, String... partitionBy) {
    return new RowRules(
        new DeltaLayout(StructType.fromDDL(columns), List.of(partitionBy), Map.of()));
  }
}
