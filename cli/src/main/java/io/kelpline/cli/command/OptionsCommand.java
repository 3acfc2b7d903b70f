package io.kelpline.cli.command;

import io.kelpline.cli.config.OptionTable;
import io.kelpline.cli.process.Exit;
import io.kelpline.core.options.Option;
import io.kelpline.core.options.Options;
import java.io.PrintWriter;
import picocli.CommandLine.Command;

/** The option reference, which is also docs/options.md. */
@Command(name = "options", description = "Lists every option, with its default, as Markdown.")
public final class OptionsCommand extends BaseCommand {
  @Override
  int run(Options options) {
    PrintWriter out = out();
    out.print(
        """
        # Options

        Set one with `-o name=value`, or under `options:` in a [YAML file](commands.md#the-yaml-file). Names ignore case.
        `kafka.*` goes to every Kafka client without that prefix, and `spark.*` to Spark as it is.
        `catalog.*` describes an [Iceberg catalog](iceberg.md#a-catalog).
        Most are [remembered](configuration.md). `kelpline options` prints this page.
        """);
    OptionTable.groups()
        .forEach(
            (heading, group) -> {
              out.printf(
                  "%n## %s%n%n| Option | Default | Value | Meaning |%n|---|---|---|---|%n",
                  heading);
              for (Option<?> option : group) {
                String byDefault =
                    option.defaultText() == null || option.defaultText().isEmpty()
                        ? ""
                        : "`" + option.defaultText() + "`";
                out.printf(
                    "| `%s` | %s | %s | %s |%n",
                    option.name(),
                    cell(byDefault),
                    cell(option.expects()),
                    cell(option.description()));
              }
            });
    return Exit.DONE;
  }

  private static String cell(String text) {
    return text.replace("|", "\\|").replace("*", "\\*");
  }
}
