package io.kelpline.testkit.fuzz;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The harness finds faults that are planted in a reader of one length. */
class FuzzTargetTest {
  private static final int LONGEST = 100;

  private static void fuzz(Caps caps, IntFunction<Object> onTooLong) throws Exception {
    new FuzzTarget() {
      @Override
      protected List<byte[]> seeds() {
        return List.of(new byte[] {0, 0, 0, 7});
      }

      @Override
      protected Outcome check(FuzzInput input) throws Exception {
        int length = ByteBuffer.wrap(Arrays.copyOf(input.rest(), Integer.BYTES)).getInt();
        if (length <= LONGEST) {
          return Outcome.ACCEPTED;
        }
        caps.run(() -> onTooLong.apply(length));
        return Outcome.REFUSED;
      }
    }.seedsAreAcceptedAndTheirMutantsPassTheChecks();
  }

  @Test
  void aSoundReaderPasses() throws Exception {
    fuzz(Caps.ofMegabytes(1), length -> length);
  }

  @Test
  void anExceptionIsAFindingThatNamesItsInput() {
    assertThatThrownBy(() -> fuzz(Caps.ofMegabytes(1), length -> Math.addExact(length, 1)))
        .hasMessageContaining("7fffffff")
        .hasCauseInstanceOf(ArithmeticException.class);
  }

  @Test
  void tooMuchMemoryIsAFinding() {
    assertThatThrownBy(() -> fuzz(Caps.ofMegabytes(1), length -> new byte[length >> 9]))
        .cause()
        .hasMessageContaining("where 1 MB");
  }

  @Test
  void tooMuchTimeIsAFinding() {
    var caps = new Caps(1_000, Duration.ofMillis(1));

    assertThatThrownBy(() -> fuzz(caps, length -> LongStream.range(0, length >> 7).sum()))
        .cause()
        .hasMessageContaining("and 1 ms are allowed");
  }
}
