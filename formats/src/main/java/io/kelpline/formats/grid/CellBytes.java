package io.kelpline.formats.grid;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A row's cells as UTF-8, since most go into their columns without ever being a string.
 *
 * @param textLength how many of the bytes are the row as it is written
 * @param bounds where each cell starts and ends
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are never compared.
public record CellBytes(byte[] bytes, int textLength, int[] bounds) {
  /** Both bounds of a cell that has nothing, not even quotes. */
  public static final int EMPTY = -1;

  /** For cells that are not written as a line. */
  public static CellBytes of(@Nullable String[] cells) {
    var bytes = new ByteArrayOutputStream(16 * cells.length);
    int[] bounds = new int[2 * cells.length];
    Arrays.fill(bounds, EMPTY);
    for (int i = 0; i < cells.length; i++) {
      String cell = cells[i];
      if (cell != null) {
        bounds[2 * i] = bytes.size();
        bytes.writeBytes(cell.getBytes(UTF_8));
        bounds[2 * i + 1] = bytes.size();
      }
    }
    return new CellBytes(bytes.toByteArray(), 0, bounds);
  }

  /** A line without cells. */
  public static CellBytes malformed(String line) {
    byte[] bytes = line.getBytes(UTF_8);
    return new CellBytes(bytes, bytes.length, new int[0]);
  }

  public int size() {
    return bounds.length / 2;
  }

  int from(int cell) {
    return bounds[2 * cell];
  }

  int to(int cell) {
    return bounds[2 * cell + 1];
  }

  boolean isEmpty(int cell) {
    return from(cell) == EMPTY;
  }

  /** Whether it starts and ends with a digit, and is no year. */
  boolean isSurelyValue(int cell) {
    int length = to(cell) - from(cell);
    return length > 0 && length != 4 && isDigit(bytes[from(cell)]) && isDigit(bytes[to(cell) - 1]);
  }

  private static boolean isDigit(byte next) {
    return next >= '0' && next <= '9';
  }

  /** Its first character if that is ASCII and no space, else 0. */
  char plainFirst(int cell) {
    return from(cell) < to(cell) ? plain(bytes[from(cell)]) : 0;
  }

  /** The same of its last. */
  char plainLast(int cell) {
    return from(cell) < to(cell) ? plain(bytes[to(cell) - 1]) : 0;
  }

  private static char plain(byte next) {
    return next > ' ' ? (char) next : 0;
  }

  boolean is(int cell, byte[] expected) {
    return Arrays.equals(bytes, from(cell), to(cell), expected, 0, expected.length);
  }

  @Nullable String get(int cell) {
    return isEmpty(cell) ? null : text(cell);
  }

  /** Of a cell that is not empty. */
  String text(int cell) {
    return new String(bytes, from(cell), to(cell) - from(cell), UTF_8);
  }

  public String text() {
    return new String(bytes, 0, textLength, UTF_8);
  }

  public boolean isBlank() {
    for (int i = 0; i < size(); i++) {
      // A Ctrl-Z may have a line end after it, or stand between files that were joined.
      if (from(i) < to(i)
          && (bytes[from(i)] > ' ' || !(text(i).isBlank() || text(i).equals("\032")))) {
        return false;
      }
    }
    return true;
  }

  CellBytes paddedTo(int size) {
    int[] padded = Arrays.copyOf(bounds, 2 * size);
    Arrays.fill(padded, bounds.length, padded.length, EMPTY);
    return new CellBytes(bytes, textLength, padded);
  }
}
