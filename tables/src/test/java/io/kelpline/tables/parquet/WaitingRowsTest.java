package io.kelpline.tables.parquet;

import static io.kelpline.tables.parquet.ParquetFileTest.SCHEMA;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import io.kelpline.columns.RowBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WaitingRowsTest {
  private static final int SAME_IN_A_BATCH = SCHEMA.fieldIndex("s");

  private final UnsafeProjection comparable = UnsafeProjection.create(SCHEMA);

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 500})
  void eachPartitionGetsItsRowsInOrderHoweverTheyCameAndWhereverTheyWaited(int partitions)
      throws IOException {
    var random = new Random(partitions);
    ListMultimap<Map<String, String>, InternalRow> expected = ArrayListMultimap.create();
    try (var waiting = new WaitingRows(SCHEMA)) {
      for (List<InternalRow> some : Lists.partition(ParquetFileTest.rows(random, 15_000), 300)) {
        List<Map<String, String>> each =
            random.ints(some.size(), 0, partitions).mapToObj(n -> Map.of("k", "" + n)).toList();
        if (random.nextInt(5) == 0) {
          for (int i = 0; i < some.size(); i++) {
            waiting.add(some.get(i), each.get(i));
          }
        } else {
          var same = UTF8String.fromString(random.nextInt(8) == 0 ? "rare" : "usual");
          some.forEach(row -> row.update(SAME_IN_A_BATCH, same));
          var batch = new RowBatch(SCHEMA);
          some.forEach(batch::add);
          batch.fill(SAME_IN_A_BATCH, same);
          waiting.add(batch.shredded(), each);
        }
        for (int i = 0; i < some.size(); i++) {
          expected.put(each.get(i), comparable.apply(some.get(i)).copy());
        }
        if (random.nextInt(5) == 0) {
          for (Map<String, String> partition : waiting.inMemory()) {
            waiting.copyToDisk(partition);
          }
          waiting.clearMemory();
        }
      }

      assertThat(waiting.onDisk()).isNotEmpty();
      assertThat(waiting.all()).isEqualTo(expected.keySet());
      for (Map<String, String> partition : waiting.all()) {
        assertThat(rowsOf(waiting, partition)).isEqualTo(expected.get(partition));
      }
    }
  }

  @Test
  void aValueThatAllRowsShareWeighsForEachOfThem() {
    var schema = StructType.fromDDL("path STRING");
    var batch = new RowBatch(schema);
    batch.endRows(1_000);
    batch.fill(0, UTF8String.fromString("a".repeat(30_000)));
    try (var waiting = new WaitingRows(schema)) {
      waiting.add(batch.shredded(), Collections.nCopies(1_000, Map.of()));

      assertThat(waiting.isFull()).isTrue();
    }
  }

  private List<InternalRow> rowsOf(WaitingRows waiting, Map<String, String> partition)
      throws IOException {
    var batch = new RowBatch(SCHEMA);
    waiting.replay(
        partition,
        rows -> {
          for (int i = 0; i < rows.leaves().size(); i++) {
            batch.root().leaves().get(i).append(rows.leaves().get(i));
          }
          batch.endRows(rows.count());
        });
    List<InternalRow> rows = new ArrayList<>();
    batch.forEachRow(row -> rows.add(comparable.apply(new GenericInternalRow(row)).copy()));
    return rows;
  }
}
