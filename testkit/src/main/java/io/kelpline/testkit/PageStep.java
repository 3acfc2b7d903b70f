package io.kelpline.testkit;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * An {@code sh} block of a documentation page.
 *
 * @param output the {@code text} block that follows it; empty if there is none
 */
public record PageStep(String commands, String output) {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```(\\w*)\\n(.*?)^```$");

  /** Refuses any other block, which no test would check. */
  public static List<PageStep> in(String markdown) {
    List<PageStep> steps = new ArrayList<>();
    String previous = "";
    for (MatchResult block : BLOCK.matcher(markdown).results().toList()) {
      String language = block.group(1);
      if (language.equals("sh")) {
        steps.add(new PageStep(block.group(2), ""));
      } else if (language.equals("text") && previous.equals("sh")) {
        steps.add(new PageStep(steps.remove(steps.size() - 1).commands(), block.group(2)));
      } else {
        throw new IllegalArgumentException("Neither commands nor their output:\n" + block.group());
      }
      previous = language;
    }
    return steps;
  }
}
