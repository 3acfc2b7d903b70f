package io.kelpline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kelpline.cli.command.AuditCommand;
import io.kelpline.cli.command.CheckCommand;
import io.kelpline.cli.command.CompletionCommand;
import io.kelpline.cli.command.DemoCommand;
import io.kelpline.cli.command.FileOrderCommand;
import io.kelpline.cli.command.FilesCommand;
import io.kelpline.cli.command.LoadCommand;
import io.kelpline.cli.command.NotifyCommand;
import io.kelpline.cli.command.OptionsCommand;
import io.kelpline.cli.command.RetypeCommand;
import io.kelpline.cli.command.SqlCommand;
import io.kelpline.cli.command.StatusCommand;
import io.kelpline.cli.process.Exit;
import io.kelpline.cli.process.Logging;
import io.kelpline.core.KelplineException;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Results go to standard output and all else to standard error. See {@link Exit} for the codes. */
@Command(
    name = "kelpline",
    description =
        "Loads every completed file of a SeaweedFS or local folder into a Delta or Iceberg table, exactly once.",
    synopsisSubcommandLabel = "COMMAND",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Main.Version.class,
    usageHelpAutoWidth = true,
    sortOptions = false)
public final class Main {
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"kelpline " + Objects.requireNonNullElse(version, "(not packaged)")};
    }
  }

  public static void main(String[] args) {
    // System.out would hide a failed write.
    var stdout = new FileOutputStream(FileDescriptor.out);
    var out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(stdout, UTF_8)));
    var err = new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true);
    System.exit(run(out, err, args));
  }

  /** Runs one command, and returns its exit code. */
  public static int run(PrintWriter out, PrintWriter err, String... args) {
    Logging.start();
    var line = new CommandLine(new Main());
    // The notifier runs without Spark or Hadoop, so it must not even load the other commands.
    boolean onlyNotify = args.length > 0 && args[0].equals("notify");
    (onlyNotify ? List.of(new NotifyCommand()) : allCommands()).forEach(line::addSubcommand);
    line.setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler((problem, given) -> Exit.misuse(problem, err))
        .setExecutionExceptionHandler((failure, command, parsed) -> Exit.failure(failure, err));
    try {
      if (args.length == 0) {
        line.usage(err);
        return Exit.BAD_USAGE;
      }
      int code = line.execute(args);
      return code != Exit.COULD_NOT_RUN && out.checkError()
          ? Exit.failure(
              new KelplineException(
                  "The output is cut short: its disk is full, or its reader has gone."),
              err)
          : code;
    } catch (Error e) {
      return Exit.failure(e, err);
    } finally {
      out.flush();
    }
  }

  private static List<Object> allCommands() {
    return List.of(
        new DemoCommand(),
        new LoadCommand.Run(),
        new NotifyCommand(),
        new LoadCommand.Ingest(),
        new SqlCommand(),
        new FilesCommand(),
        new CheckCommand(),
        new StatusCommand(),
        new AuditCommand(),
        new FileOrderCommand.Retry(),
        new FileOrderCommand.Reload(),
        new FileOrderCommand.Unload(),
        new RetypeCommand(),
        new OptionsCommand(),
        new CompletionCommand());
  }
}
