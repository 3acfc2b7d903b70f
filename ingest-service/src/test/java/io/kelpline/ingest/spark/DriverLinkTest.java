package io.kelpline.ingest.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.google.common.util.concurrent.Uninterruptibles;
import io.kelpline.ingest.Shared;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.spark.SparkEnv;
import org.apache.spark.internal.plugin.PluginContextImpl;
import org.junit.jupiter.api.Test;

class DriverLinkTest {
  @Test
  void anExecutorWhoseFirstCallIsInterruptedStillReachesTheDriver() throws Exception {
    startExecutor();
    var interruptedCallEnded = new CountDownLatch(1);
    try (DriverLink.Address driver =
        DriverLink.listen(
            message -> {
              Uninterruptibles.awaitUninterruptibly(interruptedCallEnded);
              return message + "!";
            })) {
      try {
        Thread.currentThread().interrupt();
        assertThatExceptionOfType(InterruptedException.class).isThrownBy(() -> driver.ask("one"));
      } finally {
        interruptedCallEnded.countDown();
      }

      assertThat(driver.ask("two")).contains("two!");
    }
  }

  /** Spark's own context for a plugin, as a new executor gets it. */
  private static void startExecutor() {
    SparkEnv env = Shared.spark().sparkContext().env();
    var context =
        new PluginContextImpl(
            DriverLink.class.getName(),
            env.rpcEnv(),
            env.metricsSystem(),
            env.conf(),
            env.executorId(),
            Map.of());
    new DriverLink().executorPlugin().init(context, Map.of());
  }
}
