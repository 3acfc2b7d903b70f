package io.kelpline.columns;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

class NestingTest {
  private static final StructType SCHEMA =
      StructType.fromDDL(
          "o STRUCT<a: ARRAY<STRUCT<x: INT, b: ARRAY<ARRAY<INT>>, y: INT>>, z: INT>");
  private static final int ROWS = 3;

  @Test
  void levelsAreSoundOnlyIfSomeRowsWouldGiveThem() {
    var random = new Random(1);
    int unsound = 0;
    for (int round = 0; round < 5_000; round++) {
      var batch = new RowBatch(SCHEMA);
      for (int row = 0; row < ROWS; row++) {
        batch.add(new GenericInternalRow(new Object[] {value(SCHEMA.apply(0).dataType(), random)}));
      }
      assertThat(Nesting.isSound(batch.root())).isTrue();

      damageALevel(batch, random);

      boolean isSound = Nesting.isSound(batch.root());
      assertThat(isSound).isEqualTo(survivesARoundTrip(batch));
      unsound += isSound ? 0 : 1;
    }
    assertThat(unsound).isBetween(1_000, 4_500);
  }

  /** Within what a column's own reader lets pass: the levels are possible, and the rows as many. */
  private static void damageALevel(RowBatch batch, Random random) {
    int which = random.nextInt(batch.root().leafCount());
    Leaf leaf = batch.root().leaves().get(which);
    int[] levels = leaf.levels().array();
    int at = random.nextInt(leaf.levels().size());
    int repetition = Levels.repetition(levels[at]);
    levels[at] =
        Levels.of(
            which == 1 && repetition > 0 ? 1 + random.nextInt(3) : repetition,
            random.nextInt(leaf.definition() + 1));
    leaf.values().addNumber(0, leaf.width());
  }

  private static boolean survivesARoundTrip(RowBatch batch) {
    var again = new RowBatch(SCHEMA);
    var assembler = new Assembler(batch.root(), value -> {});
    try {
      for (int row = 0; row < ROWS; row++) {
        again.add(new GenericInternalRow(assembler.next()));
      }
    } catch (IllegalStateException tooFewValues) {
      return false;
    }
    return levelsOf(again).equals(levelsOf(batch));
  }

  private static List<List<Integer>> levelsOf(RowBatch batch) {
    return batch.root().leaves().stream()
        .map(leaf -> Arrays.stream(leaf.levels().array(), 0, leaf.levels().size()).boxed().toList())
        .toList();
  }

  private static Object value(DataType type, Random random) {
    List<Object> parts = new ArrayList<>();
    if (random.nextInt(6) == 0) {
      return null;
    } else if (type instanceof StructType struct) {
      Arrays.stream(struct.fields()).forEach(field -> parts.add(value(field.dataType(), random)));
      return new GenericInternalRow(parts.toArray());
    } else if (type instanceof ArrayType array) {
      for (int left = random.nextInt(3); left > 0; left--) {
        parts.add(value(array.elementType(), random));
      }
      return new GenericArrayData(parts.toArray());
    }
    return random.nextInt();
  }
}
