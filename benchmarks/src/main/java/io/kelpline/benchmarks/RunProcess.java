package io.kelpline.benchmarks;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** {@code kelpline run} as a user starts it, with its broker and without the deliberate waits. */
final class RunProcess implements AutoCloseable {
  private static final Pattern HISTOGRAM_TOTAL = Pattern.compile("(?m)^Total +\\d+ +(\\d+)");

  private final Process process;

  RunProcess(String source, Path table, String javaFlags, String... more) throws IOException {
    this(source, table, 0, javaFlags, more);
  }

  RunProcess(String source, Path table, int httpPort, String javaFlags, String... more)
      throws IOException {
    List<String> command = new ArrayList<>(List.of("run", source, table.toString()));
    command.addAll(List.of("--http", "127.0.0.1:" + httpPort));
    command.addAll(List.of("-o", "quietPeriod=0", "-o", "minCommitInterval=0"));
    command.addAll(List.of(more));
    var builder = Launcher.ofThisCheckout().command(command).inheritIO();
    builder.environment().merge("KELPLINE_JAVA_OPTS", javaFlags, (own, ours) -> ours + " " + own);
    process = builder.start();
  }

  /** True, or it throws. */
  boolean isRunning() {
    checkState(process.isAlive(), "kelpline run has ended: see above");
    return true;
  }

  /** The cores that it takes over the next so many seconds. */
  double cores(int seconds) throws InterruptedException {
    long start = System.nanoTime();
    long before = cpuNanos();
    TimeUnit.SECONDS.sleep(seconds);
    return (cpuNanos() - before) / 1e9 / Lab.secondsSince(start);
  }

  /** User and system time, as the operating system counts them. */
  private long cpuNanos() {
    return Stream.concat(Stream.of(process.toHandle()), process.descendants())
        .mapToLong(each -> each.info().totalCpuDuration().orElseThrow().toNanos())
        .sum();
  }

  double peakResidentMegabytes() throws IOException {
    return Lab.peakResidentMegabytes(process.pid());
  }

  long threads() throws IOException {
    return Lab.processStatus(process.pid(), "Threads");
  }

  /** What a full collection leaves. */
  double liveHeapMegabytes() throws IOException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    Process asked =
        new ProcessBuilder(jcmd, Long.toString(process.pid()), "GC.class_histogram").start();
    Matcher total =
        HISTOGRAM_TOTAL.matcher(new String(asked.getInputStream().readAllBytes(), UTF_8));
    checkState(total.find(), "jcmd gave no histogram");
    return Long.parseLong(total.group(1)) / 1e6;
  }

  @Override
  public void close() {
    process.destroy();
    var unused = process.onExit().completeOnTimeout(process, 1, TimeUnit.MINUTES).join();
    process.destroyForcibly();
  }
}
