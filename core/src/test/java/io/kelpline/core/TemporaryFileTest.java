package io.kelpline.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class TemporaryFileTest {
  @Test
  void appendedBytesAreReadAtTheirPositionsAndNotPastTheEnd() throws IOException {
    try (var file = TemporaryFile.create(".test")) {
      assertThat(file.append(new byte[] {1, 2})).isZero();
      assertThat(file.read(1, 1)).containsExactly(2);
      assertThat(file.append(new byte[] {9, 3, 4, 9}, 1, 2)).isEqualTo(2);

      byte[] into = new byte[4];
      file.read(1, into, 1, 3);
      assertThat(into).containsExactly(0, 2, 3, 4);
      assertThat(file.size()).isEqualTo(4);
      assertThatThrownBy(() -> file.read(3, 2)).isInstanceOf(EOFException.class);
    }
  }
}
