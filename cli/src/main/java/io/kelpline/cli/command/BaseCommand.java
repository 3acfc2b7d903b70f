package io.kelpline.cli.command;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.FormatMethod;
import io.kelpline.cli.config.Config;
import io.kelpline.core.Terminal;
import io.kelpline.core.UsageException;
import io.kelpline.core.options.Glob;
import io.kelpline.core.options.Options;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** What all commands share. */
abstract class BaseCommand implements Callable<Integer> {
  @Mixin Config config = new Config();
  @CommandLine.Spec CommandLine.Model.@Nullable CommandSpec spec;

  @Override
  public final Integer call() throws Exception {
    return run(config.load());
  }

  /** Returns the exit code. */
  abstract int run(Options options) throws Exception;

  PrintWriter out() {
    return requireNonNull(spec).commandLine().getOut();
  }

  /** Whether output still arrives. Asking flushes it, so only every thousandth line does. */
  boolean isHeard(long line) {
    return line % 1_000 != 999 || !out().checkError();
  }

  PrintWriter err() {
    return requireNonNull(spec).commandLine().getErr();
  }

  /** One line on standard error, which may hold users' text. */
  @FormatMethod
  void say(String format, Object... values) {
    err().println(Terminal.plain(format.formatted(values)));
  }

  static Predicate<String> paths(String text) {
    try {
      return Glob.pathsEndingWith(text);
    } catch (IllegalArgumentException e) {
      throw new UsageException(
          "--path '%s' is not a valid glob: put \\ before a [ or { that is part of a name."
              .formatted(text));
    }
  }

  static String count(long number, String noun) {
    return Terminal.count(number, noun);
  }
}
