package io.kelpline.tables.delta;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.ingest.Shared;
import io.kelpline.testkit.NeedsSeaweedFs;
import io.kelpline.testkit.SharedSeaweed;
import java.util.List;
import java.util.UUID;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

@NeedsSeaweedFs
class FilerStorageTest extends StorageContract {
  @Override
  String newTable() {
    return "seaweedfs://%s/tables/%s"
        .formatted(SharedSeaweed.get().filerAddress(), UUID.randomUUID());
  }

  /** A stale size or position shows as an EOFException in Parquet's or ORC's footer. */
  @Test
  void whatAnySparkJobHasJustWrittenIsReadWholeAtOnce() {
    SparkSession spark = Shared.spark();
    // Each format, way of writing and size comes once in 36 rounds.
    for (int round = 0; round < Integer.getInteger("kelpline.rounds", 40); round++) {
      String format = round % 2 == 0 ? "parquet" : "orc";
      String path = rig.table.child("round-" + round).toString();
      // Hashes do not compress: 4 rows are about 1 KB, and the most are three of the filer's
      // chunks.
      int rows = round % 100 < 4 ? 160_000 : 4 << (round % 9);
      String select =
          "SELECT id, unhex(sha2(string(id), 512)) AS hash FROM range(0, %d, 1, 1)".formatted(rows);
      if (round % 4 < 2) {
        spark.sql(select).write().format(format).save(path);
        spark.sql(
            "CREATE OR REPLACE TEMP VIEW written USING %s OPTIONS (path '%s')"
                .formatted(format, path));
      } else {
        spark.sql(
            "CREATE TABLE round%d (id BIGINT, hash BINARY) USING %s LOCATION '%s'"
                .formatted(round, format, path));
        spark.sql("INSERT INTO round%d %s".formatted(round, select));
        spark.sql("CREATE OR REPLACE TEMP VIEW written AS SELECT * FROM round" + round);
      }

      List<Row> sound =
          spark
              .sql("SELECT id FROM written WHERE hash = unhex(sha2(string(id), 512))")
              .collectAsList();
      assertThat(sound.size()).as("round %d", round).isEqualTo(rows);
    }
  }
}
