package io.kelpline.cli.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.ConnectException;
import org.junit.jupiter.api.Test;

class ExitTest {

  @Test
  void doesNotCallAWrappedOutageABug() {
    var failure = new IllegalStateException("Job aborted", new ConnectException("refused"));

    assertThat(Exit.sentence(failure))
        .startsWith("A server stopped answering (refused)")
        .doesNotContain("bug");
  }
}
