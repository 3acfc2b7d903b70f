package io.kelpline.engine.operate;

import io.kelpline.core.options.Glob;
import io.kelpline.core.options.ShellWord;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes the commands in a reason whole. A reason is stored, and written where the table's arguments
 * are not known, so it has each command in short: {@code `kelpline retry --as append`}. It may also
 * quote a file, so only these few forms count as commands.
 *
 * @param table the words that pick the table in a command
 */
public record Advice(List<String> table) {
  private static final Pattern COMMAND =
      Pattern.compile(
          "`kelpline (?:retry( --path| --as append| --as replace| -o onChange=ignore)?"
              + "|retype( (?:'[^']*+'|\\\\')++)(?<= STRING'))`");

  public String complete(String reason, String path) {
    return COMMAND
        .matcher(reason)
        .replaceAll(found -> Matcher.quoteReplacement("`" + whole(found, path) + "`"));
  }

  /** Those that {@link #complete} puts in. */
  public List<String> commandsIn(String reason, String path) {
    return COMMAND.matcher(reason).results().map(found -> whole(found, path)).toList();
  }

  /**
   * A command that decides something is given the path, so that it leaves other deliveries alone.
   */
  private String whole(MatchResult found, String path) {
    String decision = found.group(1);
    String column = found.group(2);
    if (column != null) {
      return ShellWord.command("retype", table) + column;
    }
    return decision == null
        ? ShellWord.command("retry", table)
        : ShellWord.command("retry", table, "--path", Glob.escape(path))
            + decision.replace(" --path", "");
  }
}
