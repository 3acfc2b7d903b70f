package io.kelpline.core.options;

import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * A pattern for paths: {@code *} and {@code ?} within a name, {@code **} across folders, {@code
 * [a-z]}, {@code {a,b}}, and {@code \} to take the next character as it is.
 */
public final class Glob {
  private final Pattern pattern;

  private Glob(Pattern pattern) {
    this.pattern = pattern;
  }

  /** Throws {@link IllegalArgumentException} for an unclosed bracket or brace. */
  public static Glob of(String glob) {
    var regex = new StringBuilder();
    int openBraces = 0;
    for (int i = 0; i < glob.length(); i++) {
      char c = glob.charAt(i);
      boolean startsName = i == 0 || "/{,".indexOf(glob.charAt(i - 1)) >= 0;
      if (startsName && glob.startsWith("**/", i)) {
        regex.append("(?:.*/)?");
        i += 2;
      } else if (glob.startsWith("**", i)) {
        regex.append(".*");
        i++;
      } else if (c == '*' || c == '?') {
        regex.append(c == '*' ? "[^/]*" : "[^/]");
      } else if (c == '[') {
        int end = glob.indexOf(']', glob.startsWith("[!", i) ? i + 3 : i + 2);
        if (end < 0) {
          throw new IllegalArgumentException("unclosed [");
        }
        String members = glob.substring(i + 1, end).replaceAll("[\\\\\\[\\]&]", "\\\\$0");
        regex.append("(?!/)[").append(members.replaceFirst("^!", "^")).append(']');
        i = end;
      } else if (c == '{') {
        regex.append("(?:");
        openBraces++;
      } else if (openBraces > 0 && c == ',') {
        regex.append('|');
      } else if (openBraces > 0 && c == '}') {
        regex.append(')');
        openBraces--;
      } else {
        char literal = c == '\\' && i + 1 < glob.length() ? glob.charAt(++i) : c;
        regex.append(literal < 128 && !Character.isLetterOrDigit(literal) ? "\\" : "");
        regex.append(literal);
      }
    }
    return new Glob(Pattern.compile(regex.toString(), Pattern.DOTALL));
  }

  /**
   * The paths that end with this glob, or with just this text, as a user who names a file means.
   */
  public static Predicate<String> pathsEndingWith(String text) {
    Glob glob = of(text);
    return path -> glob.matchesEndOf(path) || path.equals(text) || path.endsWith("/" + text);
  }

  /** The glob that matches just this text. */
  public static String escape(String text) {
    return text.replaceAll("[*?\\[{\\\\]", "\\\\$0");
  }

  /** Whether it matches the whole text. */
  public boolean matches(String text) {
    return pattern.matcher(text).matches();
  }

  /** Whether it matches the path, or the part after any of its slashes. */
  public boolean matchesEndOf(String path) {
    int start = 0;
    do {
      if (matches(path.substring(start))) {
        return true;
      }
      start = path.indexOf('/', start) + 1;
    } while (start > 0);
    return false;
  }
}
