package io.kelpline.core.options;

/** Users' text as one word of a command that a message tells them to run. */
public final class ShellWord {
  private ShellWord() {}

  /** In single quotes, unless no shell would touch it. */
  public static String of(Object value) {
    String text = value.toString();
    return text.matches("[\\w/.:,+@-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
