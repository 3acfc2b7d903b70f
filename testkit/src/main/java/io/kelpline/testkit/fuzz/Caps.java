package io.kelpline.testkit.fuzz;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.Callable;

/**
 * What one input may cost. Both caps count the thread's own work, so a busy machine plays no part.
 *
 * @param megabytes all that is allocated on the heap, garbage included
 */
public record Caps(int megabytes, Duration cpu) {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  public static Caps ofMegabytes(int megabytes) {
    return new Caps(megabytes, Duration.ofSeconds(2));
  }

  /** By this thread so far. */
  public static long allocatedBytes() {
    return THREADS.getCurrentThreadAllocatedBytes();
  }

  /** Work that exceeds a cap is done once more, since the first time may have loaded classes. */
  public <T> T run(Callable<T> work) throws Exception {
    for (boolean isRepeat = false; ; isRepeat = true) {
      long bytesBefore = allocatedBytes();
      long nanosBefore = THREADS.getCurrentThreadCpuTime();
      T result = work.call();
      long bytes = allocatedBytes() - bytesBefore;
      Duration time = Duration.ofNanos(THREADS.getCurrentThreadCpuTime() - nanosBefore);
      if (bytes <= (long) megabytes << 20 && time.compareTo(cpu) <= 0) {
        return result;
      } else if (isRepeat) {
        throw new AssertionError(
            "It took %d MB and %d ms of CPU, where %d MB and %d ms are allowed"
                .formatted(bytes >> 20, time.toMillis(), megabytes, cpu.toMillis()));
      }
    }
  }
}
