package io.kelpline.cli.process;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import io.kelpline.core.Terminal;
import io.kelpline.core.UsageException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.Optional;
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
    say(err, sentence(failure));
    return known(failure).filter(UsageException.class::isInstance).isPresent()
        ? BAD_USAGE
        : COULD_NOT_RUN;
  }

  /** The cause and the way out. */
  public static String sentence(Throwable failure) {
    Optional<Throwable> known = known(failure);
    if (known.isPresent()) {
      return requireNonNull(known.get().getMessage());
    }
    Throwable root = Throwables.getRootCause(failure);
    if (root instanceof OutOfMemoryError) {
      return "Out of memory; nothing is lost. Give it more, as with KELPLINE_JAVA_OPTS=-Xmx4g.";
    }
    if (failure instanceof IOException || failure instanceof UncheckedIOException) {
      return Outages.describe(failure) + ".";
    }
    // Spark and Iceberg wrap these in exceptions of their own.
    if (root instanceof SocketException || root instanceof SocketTimeoutException) {
      return "A server stopped answering (%s); nothing is lost. Try again once the table's store or catalog is back."
          .formatted(Outages.describe(root));
    }
    return "Stopped by an unexpected %s (%s); nothing is lost. --verbose shows more, for a bug report."
        .formatted(root.getClass().getSimpleName(), Outages.describe(root));
  }

  private static Optional<Throwable> known(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .filter(KelplineException.class::isInstance)
        .findFirst();
  }

  private static void say(PrintWriter err, String message) {
    if (Logging.isJson()) {
      LoggerFactory.getLogger(Exit.class).error("{}", message);
    } else {
      err.println("kelpline: " + Terminal.plain(message));
    }
  }
}
