package io.kelpline.simulation.agent;

import static java.util.Objects.requireNonNull;

import io.kelpline.simulation.threads.Scheduler;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;

/** The Java agent, which decides how each class is rewritten. */
public final class Agent implements ClassFileTransformer {
  private static final String CONCURRENT = "java/util/concurrent/";

  /** The product, and the libraries in which it waits or reads the clock. */
  private static final List<String> SIMULATED =
      List.of(
          "io/kelpline/",
          "dev/failsafe/",
          "com/google/common/",
          "io/delta/",
          "org/apache/iceberg/");

  /** The simulator's own parts, and the pool that runs no simulated thread. */
  private static final List<String> REAL =
      List.of(
          "io/kelpline/simulation/threads/",
          "io/kelpline/simulation/agent/",
          "org/apache/iceberg/shaded/",
          CONCURRENT + "locks/LockSupport",
          CONCURRENT + "ForkJoin",
          CONCURRENT + "ConcurrentHashMap",
          CONCURRENT + "ThreadLocalRandom",
          CONCURRENT + "atomic/");

  /** Where threads share state. Readers and writers of rows do not. */
  private static final List<String> PREEMPTED =
      List.of(
          "io/kelpline/checkpoint/",
          "io/kelpline/core/Background",
          "io/kelpline/engine/",
          "io/kelpline/ingest/stream/",
          "io/kelpline/notifier/",
          "io/kelpline/tables/versioned/");

  private static @Nullable Instrumentation jvm;
  private static volatile Optional<PlantedBug> planted = Optional.empty();

  private final Replacements replacements = new Replacements();

  private Agent() throws IOException {}

  public static void premain(@Nullable String arguments, Instrumentation instrumentation)
      throws IOException, UnmodifiableClassException {
    jvm = instrumentation;
    // Loaded now, since the classes that load others are about to call it.
    var unused = Scheduler.ofThisThread();
    instrumentation.addTransformer(new Agent(), /* canRetransform= */ true);
    instrumentation.retransformClasses(
        Arrays.stream(instrumentation.getAllLoadedClasses())
            .filter(instrumentation::isModifiableClass)
            .filter(type -> isRewrittenInJdk(type.getName().replace('.', '/')))
            .toArray(Class<?>[]::new));
  }

  /** From now on the product has this bug and no other. */
  public static void plant(Optional<PlantedBug> bug)
      throws ClassNotFoundException, UnmodifiableClassException {
    Optional<PlantedBug> before = planted;
    planted = bug;
    for (Optional<PlantedBug> each : List.of(before, bug)) {
      if (each.isPresent() && !before.equals(bug)) {
        requireNonNull(jvm).retransformClasses(Class.forName(each.get().className()));
      }
    }
  }

  private static boolean isRewrittenInJdk(String name) {
    return JdkRewriter.touches(name) || (name.startsWith(CONCURRENT) && !isAmong(name, REAL));
  }

  private static boolean isAmong(String name, List<String> prefixes) {
    for (String prefix : prefixes) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  @Override
  @SuppressWarnings("SystemExitOutsideMain") // The JVM would swallow an exception.
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    if (name == null || isAmong(name, REAL)) {
      return null;
    }
    try {
      return isRewrittenInJdk(name) || isAmong(name, SIMULATED) ? rewrite(name, bytes) : null;
    } catch (RuntimeException | Error e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
      throw e;
    }
  }

  private byte[] rewrite(String name, byte[] bytes) {
    var reader = new ClassReader(bytes);
    var writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    ClassVisitor chain = writer;
    if (JdkRewriter.touches(name)) {
      chain = new JdkRewriter(name, chain);
    }
    if (name.startsWith(CONCURRENT) || isAmong(name, SIMULATED)) {
      chain = replacements.in(chain);
    }
    if (isAmong(name, SIMULATED)) {
      chain = new MonitorRewriter(name, chain);
    }
    if (isAmong(name, PREEMPTED)) {
      chain = new PreemptionPoints(name, chain);
    }
    PlantedBug bug = planted.orElse(null);
    if (bug != null && bug.className().equals(name.replace('/', '.'))) {
      chain = new BugPlanter(bug, chain);
    }
    reader.accept(chain, 0);
    return writer.toByteArray();
  }
}
