package io.kelpline.crash;

import static io.kelpline.crash.Fault.Part.DRIVER;
import static io.kelpline.crash.Fault.Part.NOTIFIER;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

/** A run with an upgrade cannot pass without each of its phases. */
class UpgradeTest {
  private final Report report = new Report(new PrintStream(OutputStream.nullOutputStream()));

  @Test
  void eachPhaseMustLoadFilesBeforeTheNextProcessIsReplaced() {
    var upgrade = new Upgrade(true, 1, () -> 1, report);
    assertThat(upgrade.isDueFor(NOTIFIER)).isFalse();

    upgrade.sawInTable(Upgrade.FILES_OF_A_PHASE);
    assertThat(upgrade.isDueFor(NOTIFIER)).isTrue();
    upgrade.advance();
    assertThat(upgrade.releaseOf(NOTIFIER)).isEqualTo(Release.CHECKOUT);
    assertThat(upgrade.releaseOf(DRIVER)).isEqualTo(Release.FIRST);
    assertThat(upgrade.isDueFor(DRIVER)).isFalse();

    upgrade.sawInTable(2 * Upgrade.FILES_OF_A_PHASE);
    assertThat(upgrade.isDueFor(DRIVER)).isTrue();
    assertThat(upgrade.isComplete()).isFalse();
    upgrade.advance();
    assertThat(upgrade.isComplete()).isTrue();
  }

  @Test
  void withAnEvenSeedTheDriverGoesFirstButNotBeforeItsTime() {
    var early = new Upgrade(true, 2, () -> 0.1, report);
    var later = new Upgrade(true, 2, () -> 0.3, report);
    early.sawInTable(Upgrade.FILES_OF_A_PHASE);
    later.sawInTable(Upgrade.FILES_OF_A_PHASE);

    assertThat(early.isDueFor(DRIVER)).isFalse();
    assertThat(later.isDueFor(DRIVER)).isTrue();
    assertThat(later.isDueFor(NOTIFIER)).isFalse();
  }
}
