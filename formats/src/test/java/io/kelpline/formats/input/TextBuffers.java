package io.kelpline.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;

public final class TextBuffers {
  private TextBuffers() {}

  /** With little memory, a short text is refilled as often as a long one. */
  public static TextBuffer of(String text, int memory) {
    var in = new ByteArrayInputStream(text.getBytes(UTF_8));
    return new TextBuffer(in, new byte[memory], 1 << 20, 0, true);
  }
}
