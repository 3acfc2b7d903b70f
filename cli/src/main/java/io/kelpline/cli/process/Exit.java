package io.kelpline.cli.process;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.UsageException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;

/** Exit codes, and the one sentence that goes with a failure. */
public final class Exit {
  public static final int DONE = 0;
  public static final int COULD_NOT_RUN = 1;
  public static final int BAD_USAGE = 2;

  /**
   * Done, but a file failed, every file was skipped, a folder could not be listed, or an audit
   * found a difference.
   */
  public static final int NEEDS_A_LOOK = 3;

  private Exit() {}

  public static int misuse(CommandLine.ParameterException problem, PrintWriter err) {
    String advice =
        "See `%s --help`.".formatted(problem.getCommandLine().getCommandSpec().qualifiedName());
    if (problem instanceof CommandLine.UnmatchedArgumentException unmatched
        && !unmatched.getSuggestions().isEmpty()) {
      advice =
          "Did you mean %s?"
              .formatted(unmatched.getSuggestions().get(0).replaceFirst("^kelpline ", ""));
    }
    say(err, Outages.describe(problem) + ". " + advice);
    return BAD_USAGE;
  }

  public static int failure(Throwable failure, PrintWriter err) {
    LoggerFactory.getLogger(Exit.class).debug("The failure in full", failure);
    List<Throwable> causes = Throwables.getCausalChain(failure);
    for (Throwable cause : causes) {
      if (cause instanceof KelplineException known) {
        say(err, requireNonNull(known.getMessage()));
        return known instanceof UsageException ? BAD_USAGE : COULD_NOT_RUN;
      }
    }
    Throwable root = causes.get(causes.size() - 1);
    if (root instanceof OutOfMemoryError) {
      say(err, "Out of memory; nothing is lost. Give it more, as with KELPLINE_JAVA_OPTS=-Xmx4g.");
    } else if (failure instanceof IOException || failure instanceof UncheckedIOException) {
      say(err, Outages.describe(failure) + ".");
    } else {
      say(
          err,
          "Stopped by an unexpected %s (%s); nothing is lost. --verbose shows more, for a bug report."
              .formatted(root.getClass().getSimpleName(), Outages.describe(root)));
    }
    return COULD_NOT_RUN;
  }

  private static void say(PrintWriter err, String message) {
    if (Logging.isJson()) {
      LoggerFactory.getLogger(Exit.class).error("{}", message);
    } else {
      err.println("kelpline: " + Terminal.plain(message));
    }
  }
}
