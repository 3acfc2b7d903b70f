package io.kelpline.engine.read;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SharedRowsTest {
  @Test
  void manyPassesOverHashesOnDiskFindTheIntersectionEvenIfOneRowIsMostOfThem() throws IOException {
    var random = new Random(11);
    long[] pool = random.longs(100_000).toArray();
    Multiset<Long> earlier = HashMultiset.create();
    List<Long> fresh = new ArrayList<>();
    Multiset<Long> found = HashMultiset.create();
    try (var rows = new SharedRows(/* hashesAPass= */ 10_000)) {
      for (int i = 0; i < 200_000; i++) {
        long before = pool[i % 2 == 0 ? 0 : random.nextInt(pool.length)];
        earlier.add(before);
        rows.addEarlier(before);
        fresh.add(pool[i % 3 == 0 ? 0 : random.nextInt(pool.length)]);
        rows.addFresh(fresh.get(i), -i);
      }

      rows.forEachShared(
          (index, tag, isFirst) -> {
            assertThat(isFirst).isEqualTo(!found.contains(fresh.get((int) index)));
            assertThat(tag).isEqualTo(-index);
            found.add(fresh.get((int) index));
          });
    }

    assertThat(found.entrySet())
        .isEqualTo(Multisets.intersection(earlier, HashMultiset.create(fresh)).entrySet());
  }
}
