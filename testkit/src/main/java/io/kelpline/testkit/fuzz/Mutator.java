package io.kelpline.testkit.fuzz;

import com.google.common.primitives.Bytes;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Changes seeds at random, in the same way on every run. Jazzer cannot do so without its agent. */
final class Mutator {
  private static final int LONGEST_PIECE = 8;

  /** Lengths and counts at their extremes, as fixed-width and variable-length numbers. */
  private static final List<byte[]> EXTREMES =
      List.of(
          new byte[] {0},
          new byte[] {-1},
          new byte[] {0x7f, -1, -1, -1},
          new byte[] {-1, -1, -1, 0x7f},
          new byte[] {-1, -1, -1, -1, 0x07});

  private final Random random = new Random(1);
  private final List<byte[]> seeds;

  Mutator(List<byte[]> seeds) {
    this.seeds = seeds;
  }

  byte[] next() {
    byte[] input = oneOf(seeds);
    for (int left = 1 + random.nextInt(2); left > 0 && input.length > 0; left--) {
      input = changed(input, random.nextInt(input.length));
    }
    return input;
  }

  private byte[] changed(byte[] input, int at) {
    byte[] extreme = oneOf(EXTREMES);
    return switch (random.nextInt(5)) {
      case 0 -> spliced(input, at, 1, (byte) (input[at] ^ (1 << random.nextInt(Byte.SIZE))));
      case 1 -> spliced(input, at, 1, (byte) (input[at] + (random.nextBoolean() ? 1 : -1)));
      case 2 -> spliced(input, at, extreme.length, extreme);
      case 3 -> spliced(input, at, 1 + random.nextInt(LONGEST_PIECE));
      default -> spliced(input, at, 0, pieceOf(oneOf(seeds)));
    };
  }

  private byte[] pieceOf(byte[] seed) {
    int from = random.nextInt(seed.length);
    int to = Math.min(seed.length, from + 1 + random.nextInt(LONGEST_PIECE));
    return Arrays.copyOfRange(seed, from, to);
  }

  private static byte[] spliced(byte[] input, int at, int removed, byte... added) {
    return Bytes.concat(
        Arrays.copyOf(input, at),
        added,
        Arrays.copyOfRange(input, Math.min(input.length, at + removed), input.length));
  }

  private byte[] oneOf(List<byte[]> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
