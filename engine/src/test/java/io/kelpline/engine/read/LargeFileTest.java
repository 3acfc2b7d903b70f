package io.kelpline.engine.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.kelpline.engine.identity.Outcome;
import io.kelpline.tables.storage.IoCount;
import java.util.List;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

class LargeFileTest {
  @Test
  void aLargeFileAsksForTheColumnsOfAllPartsThatStartOnARow() {
    var file = new LargeFile();
    for (Progress part :
        List.of(
            drifted("a INT", true),
            new Progress.Done(new Outcome.Read(null, 1, 0, true)),
            drifted("b INT", true),
            drifted("c INT", false),
            drifted("torn INT", true))) {
      file.add(
          new Piece(null, null, null),
          new ReadTask.Result(List.of(part), List.of(), List.of(), IoCount.NONE, IoCount.NONE));
    }
    assertThat(((Progress.Drifted) file.progress()).wanted())
        .extracting(schema -> schema.fieldNames()[0])
        .containsExactly("a", "b", "c");
  }

  private static Progress drifted(String columns, boolean resumable) {
    return new Progress.Drifted(List.of(StructType.fromDDL(columns)), resumable);
  }
}
