package io.kelpline.engine.identity;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import net.jpountz.xxhash.XXHashFactory;
import org.junit.jupiter.api.Test;

class DigestsTest {
  private static final int BLOCK = 256 << 10;

  @Test
  void eachPrefixHasTheStoredDigestThatAnotherXxHashGivesIt() throws IOException {
    byte[] content = new byte[3 * BLOCK + 5];
    new Random(1).nextBytes(content);
    List<Long> lengths =
        List.of(0L, 1L, 37L, BLOCK - 1L, (long) BLOCK, BLOCK + 1L, 2L * BLOCK, 3L * BLOCK + 5);

    Map<Long, Long> digests =
        Digests.ofPrefixes(new TreeSet<>(lengths), 0, 0, new ByteArrayInputStream(content))
            .byLength();

    for (long length : lengths) {
      long expected = 0;
      for (int start = 0; start < length; start += BLOCK) {
        int count = (int) Math.min(BLOCK, length - start);
        expected = XXHashFactory.safeInstance().hash64().hash(content, start, count, expected);
      }
      assertThat(digests).containsEntry(length, expected);
    }
  }
}
