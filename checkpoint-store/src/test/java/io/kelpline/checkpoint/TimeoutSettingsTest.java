package io.kelpline.checkpoint;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/**
 * The build's JUnit settings must end a test that no interrupt reaches, as one stuck in RocksDB.
 */
class TimeoutSettingsTest {
  private ServerSocket neverCalled;
  private volatile boolean returned;

  @RegisterExtension
  final TestExecutionExceptionHandler expectsTheTimeout =
      (context, thrown) -> {
        assertThat(thrown).isInstanceOf(TimeoutException.class);
        assertThat(returned).as("JUnit waited for the native call to return").isFalse();
      };

  @BeforeEach
  void listen() throws IOException {
    neverCalled = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    neverCalled.setSoTimeout(20_000);
  }

  @AfterEach
  void release() throws IOException {
    neverCalled.close();
  }

  @Test
  @Timeout(value = 100, unit = MILLISECONDS)
  void aTimeoutEndsATestThatIsStuckInNativeCode() throws IOException {
    try {
      neverCalled.accept().close();
    } finally {
      returned = true;
    }
  }
}
