package io.kelpline.testkit.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * A parser, with the checks that must hold for any input. It is a plain test and no Jazzer
 * {@code @FuzzTest}, whose agent would stay in the JVM that other tests share.
 */
public abstract class FuzzTarget {
  /** What the parser made of an input. */
  public enum Outcome {
    /** It gave values, and they passed every check. */
    ACCEPTED,
    /** It refused the input in the documented way. */
    REFUSED,
    /** It kept to the caps, but there was too much output to check, or no reference for it. */
    UNCHECKED
  }

  /** Small inputs, each of which is accepted. */
  protected abstract List<byte[]> seeds() throws Exception;

  /** Whatever it throws is a finding. */
  protected abstract Outcome check(FuzzInput input) throws Exception;

  /** How many the build tries. */
  protected int mutants() {
    return 1_000;
  }

  @Test
  final void seedsAreAcceptedAndTheirMutantsPassTheChecks() throws Exception {
    List<byte[]> seeds = seeds();
    for (byte[] seed : seeds) {
      assertThat(outcomeOf(seed)).as(() -> "the seed " + hex(seed)).isEqualTo(Outcome.ACCEPTED);
    }
    var mutator = new Mutator(seeds);
    Set<Outcome> outcomes = EnumSet.noneOf(Outcome.class);
    for (int i = 0; i < mutants(); i++) {
      outcomes.add(outcomeOf(mutator.next()));
    }
    assertThat(outcomes).contains(Outcome.ACCEPTED, Outcome.REFUSED);
  }

  private Outcome outcomeOf(byte[] input) {
    try {
      return check(new FuzzInput(input));
    } catch (Exception | AssertionError finding) {
      throw new AssertionError("A finding for the input " + hex(input), finding);
    }
  }

  private static String hex(byte[] input) {
    return HexFormat.of().formatHex(input);
  }
}
