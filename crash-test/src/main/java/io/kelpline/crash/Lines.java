package io.kelpline.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** The files' content. Each row says whose it is, and carries a value that only it can have. */
final class Lines {
  static final String FILE = "file";
  static final String ROW = "row";
  static final String CHECK = "check";

  private Lines() {}

  static byte[] of(int file, int fromRow, int toRow) {
    var text = new StringBuilder();
    for (int row = fromRow; row < toRow; row++) {
      text.append("{\"" + FILE + "\":").append(file);
      text.append(",\"" + ROW + "\":").append(row);
      text.append(",\"" + CHECK + "\":").append(check(file, row)).append("}\n");
    }
    return text.toString().getBytes(UTF_8);
  }

  /** A file's first rows, each filled up with spaces to a line of this many bytes. */
  static byte[] padded(int file, int rows, int width) {
    byte[] text = new byte[rows * width];
    Arrays.fill(text, (byte) ' ');
    for (int row = 0; row < rows; row++) {
      byte[] line = of(file, row, row + 1);
      System.arraycopy(line, 0, text, (row + 1) * width - line.length, line.length);
    }
    return text;
  }

  static int count(byte[] text) {
    int lines = 0;
    for (byte each : text) {
      lines += each == '\n' ? 1 : 0;
    }
    return lines;
  }

  static long check(long file, long row) {
    return new java.util.SplittableRandom(file << 32 | row).nextLong();
  }
}
