package io.kelpline.engine.operate;

import io.kelpline.core.options.Glob;
import io.kelpline.core.options.ShellWord;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes the commands in a reason whole. A reason is stored, and written where the table's arguments
 * are not known, so it has each command in short: {@code `kelpline retry --as append`}.
 *
 * @param table the words that pick the table in a command
 */
public record Advice(List<String> table) {
  private static final Pattern COMMAND =
      Pattern.compile(
          "`kelpline (?:(retry|unload)( --path| --as append| --as replace| -o onChange=ignore)"
              + "|(retry)|(retype)( (?:'[^']*+'|\\\\')++))`");

  /** A command that decides something is given the path, so that it decides for no other file. */
  public String complete(String reason, String path) {
    return COMMAND
        .matcher(reason)
        .replaceAll(found -> Matcher.quoteReplacement("`" + whole(found, path) + "`"));
  }

  private String whole(MatchResult found, String path) {
    if (found.group(3) != null) {
      return ShellWord.command("retry", table);
    }
    if (found.group(4) != null) {
      return ShellWord.command("retype", table) + found.group(5);
    }
    return ShellWord.command(found.group(1), table, "--path", Glob.escape(path))
        + found.group(2).replace(" --path", "");
  }
}
