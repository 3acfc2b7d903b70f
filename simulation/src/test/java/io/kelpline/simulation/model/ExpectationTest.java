package io.kelpline.simulation.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExpectationTest {
  private final Expectation table = new Expectation();

  @BeforeEach
  void expectAFileThatGrows() {
    table.then(List.of(1L, 2L));
    table.then(List.of(1L, 2L, 3L));
  }

  @Test
  void aStageMayBeSkippedAndOnlyTheLastWillDo() {
    assertThat(table.see(List.of())).isEmpty();
    assertThat(table.isMet()).isFalse();

    assertThat(table.see(List.of(3L, 1L, 2L))).isEmpty();
    assertThat(table.isMet()).isTrue();
  }

  @Test
  void partOfAFileIsWrong() {
    assertThat(table.see(List.of(1L))).get().asString().contains("[2, 3] missing");
  }

  @Test
  void aRowThatIsThereTwiceIsWrong() {
    assertThat(table.see(List.of(1L, 2L, 3L, 3L))).get().asString().contains("[3] too many");
  }

  @Test
  void rowsMayNotLeaveAgain() {
    assertThat(table.see(List.of(1L, 2L))).isEmpty();

    assertThat(table.see(List.of())).isPresent();
  }

  @Test
  void whatGoesMeanwhileIsWrongOnceTheStoryHasSettled() {
    table.meanwhileAnything();
    assertThat(table.see(List.of(1L))).isEmpty();
    assertThat(table.isMet()).isFalse();

    table.settle();
    assertThat(table.see(List.of(1L, 2L))).isPresent();
  }
}
