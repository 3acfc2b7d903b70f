package io.kelpline.testkit.fuzz;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import java.lang.reflect.Constructor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a {@link FuzzTarget} for {@code dev/fuzz}. Jazzer finds these methods by their names. */
public final class JazzerTarget {
  private static final Multiset<FuzzTarget.Outcome> OUTCOMES =
      EnumMultiset.create(FuzzTarget.Outcome.class);

  private static @Nullable FuzzTarget target;

  private JazzerTarget() {}

  /** Takes the target's class, and the folder of inputs to which its seeds are added. */
  public static void fuzzerInitialize(String[] arguments) throws Exception {
    Constructor<? extends FuzzTarget> constructor =
        Class.forName(arguments[0]).asSubclass(FuzzTarget.class).getDeclaredConstructor();
    constructor.setAccessible(true);
    target = constructor.newInstance();
    List<byte[]> seeds = target.seeds();
    for (int i = 0; i < seeds.size(); i++) {
      Files.write(Path.of(arguments[1], "seed-" + i), seeds.get(i));
    }
  }

  public static void fuzzerTestOneInput(byte[] input) throws Exception {
    OUTCOMES.add(requireNonNull(target).check(new FuzzInput(input)));
  }

  public static void fuzzerTearDown() {
    System.out.println("Outcomes: " + OUTCOMES);
  }
}
