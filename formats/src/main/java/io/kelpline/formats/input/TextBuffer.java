package io.kelpline.formats.input;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.kelpline.formats.limit.BrokenFileException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/**
 * A window on valid UTF-8 that holds at least the record being read. Places in it are offsets from
 * that record's start, which stay true when more is read.
 */
public final class TextBuffer implements Closeable {
  public static final int END = -1;

  /** Room beyond a record of the greatest size, to see that it has ended. */
  private static final int SLACK = 1024;

  private static final byte DOS_END_OF_FILE = 0x1a;

  private final InputStream in;
  private final int maxRecord;
  private final long firstByte;
  private final boolean seekable;
  private byte[] bytes;
  private int start;
  private int limit;
  private boolean ended;
  private long refills;
  private long linesDropped;
  private byte lastDropped;

  /**
   * @param firstByte where in its file the text starts
   * @param seekable whether reading could also start after any line end in the file
   */
  TextBuffer(InputStream in, byte[] memory, int maxRecord, long firstByte, boolean seekable) {
    this.in = in;
    this.bytes = memory;
    this.maxRecord = maxRecord;
    this.firstByte = firstByte;
    this.seekable = seekable;
  }

  /** A view of the next bytes, which have been read already, that moves on its own. */
  public TextBuffer preview(int length) {
    TextBuffer view =
        new TextBuffer(InputStream.nullInputStream(), bytes, Integer.MAX_VALUE, 0, false);
    view.start = start;
    view.limit = start + length;
    view.ended = true;
    return view;
  }

  public byte[] array() {
    return bytes;
  }

  /** The index in {@link #array} of offset 0. */
  public int start() {
    return start;
  }

  public int available() {
    return limit - start;
  }

  /** Changes whenever the content of {@link #array} may have. */
  public long refills() {
    return refills;
  }

  public boolean hasEnded() {
    return ended;
  }

  public boolean isSeekable() {
    return seekable;
  }

  public boolean isFromStart() {
    return firstByte == 0;
  }

  /** The byte at an offset, or {@link #END}. */
  public int at(int offset) throws IOException {
    return start + offset < limit || reaches(offset) ? bytes[start + offset] & 0xff : END;
  }

  private boolean reaches(int offset) throws IOException {
    while (start + offset >= limit) {
      if (!readMore()) {
        return false;
      }
    }
    return true;
  }

  public boolean matches(int offset, byte[] expected) throws IOException {
    for (int i = 0; i < expected.length; i++) {
      if (at(offset + i) != (expected[i] & 0xff)) {
        return false;
      }
    }
    return true;
  }

  /** The length of a byte order mark at an offset, as files that were joined have them; else 0. */
  public int markAt(int offset) throws IOException {
    return at(offset) == 0xef && at(offset + 1) == 0xbb && at(offset + 2) == 0xbf ? 3 : 0;
  }

  /** Whether the line is the fence around text that was copied from Markdown, such as ```csv. */
  public boolean isAtCodeFence() throws IOException {
    return at(0) == '`' && text(0, lineEnd(0)).matches("```\\p{Alpha}*");
  }

  /** The offset of the next CR, LF or {@code other}, or of the end of the text. */
  public int find(int from, int other) throws IOException {
    return find(from, other, other);
  }

  public int find(int from, int one, int other) throws IOException {
    int offset = from;
    do {
      for (int i = start + offset;
          (i = Words.find(bytes, i, limit, one, other, '\r' + 1)) < limit;
          i++) {
        int next = bytes[i] & 0xff;
        if (next == one || next == other || next == '\n' || next == '\r') {
          return i - start;
        }
      }
      offset = Math.max(offset, available());
    } while (readMore());
    return available();
  }

  public int lineEnd(int from) throws IOException {
    return find(from, '\n');
  }

  /** The offset that follows the line end at an offset. */
  public int afterLineEnd(int end) throws IOException {
    int first = at(end);
    return first == END ? end : first == '\r' && at(end + 1) == '\n' ? end + 2 : end + 1;
  }

  public String text(int from, int to) {
    checkSize(to);
    return new String(bytes, start + from, to - from, StandardCharsets.UTF_8);
  }

  public void checkSize(int length) {
    if (length > maxRecord) {
      throw BrokenFileException.tooLarge(
          "the record at " + line(0) + ", which may lack a closing quote or bracket,", maxRecord);
    }
  }

  public void advance(int length) {
    start += length;
  }

  /** False if the text has fewer. */
  @CanIgnoreReturnValue
  public boolean skipLines(long count) throws IOException {
    for (long i = 0; i < count; i++) {
      if (at(0) == END) {
        return false;
      }
      advance(afterLineEnd(lineEnd(0)));
    }
    return true;
  }

  /** The byte before offset 0; 0 at the start. */
  public int previous() {
    return start > 0 ? bytes[start - 1] : lastDropped;
  }

  /** Names the line of an offset, for a message. */
  public String line(int offset) {
    return place(1 + linesDropped + countLineEnds(start + offset));
  }

  /** Names a line of this text by its number. */
  public String place(long line) {
    return firstByte == 0 ? "line " + line : "line " + line + " after byte " + firstByte;
  }

  /** Reads on, which may move or replace {@link #array}. False at the end of the text. */
  public boolean readMore() throws IOException {
    if (ended) {
      return false;
    }
    refills++;
    if (limit == bytes.length) {
      makeRoom();
    }
    int before = limit;
    try {
      while (limit < bytes.length && !ended) {
        int count = in.read(bytes, limit, bytes.length - limit);
        ended = count < 0;
        limit += Math.max(count, 0);
      }
    } catch (StrictText.InvalidByteException e) {
      throw new BrokenFileException(
          "%s %s. Set the encoding that it was saved in, such as encoding=windows-1252 for Windows, then run `kelpline retry`.",
          line(available()), e.getMessage());
    }
    if (ended) {
      dropEndOfFileMark();
    }
    return limit > before;
  }

  /** Ctrl-Z, with any line ends after it. */
  private void dropEndOfFileMark() {
    for (int at = limit - 1; at >= start; at--) {
      if (bytes[at] == DOS_END_OF_FILE) {
        limit = at;
      } else if (bytes[at] != '\n' && bytes[at] != '\r') {
        return;
      }
    }
  }

  private void makeRoom() {
    int kept = available();
    checkSize(kept - SLACK);
    linesDropped += countLineEnds(start);
    lastDropped = (byte) previous();
    long wanted = Math.min(2L * bytes.length, (long) maxRecord + 2 * SLACK);
    byte[] target =
        kept > bytes.length / 2 && wanted > bytes.length ? new byte[(int) wanted] : bytes;
    System.arraycopy(bytes, start, target, 0, kept);
    bytes = target;
    start = 0;
    limit = kept;
  }

  private int countLineEnds(int to) {
    int count = 0;
    byte[] array = bytes;
    for (int i = 0; (i = Words.find(array, i, to, 0, 0, '\r' + 1)) < to; i++) {
      byte b = array[i];
      if (b == '\r' || (b == '\n' && (i > 0 ? array[i - 1] : lastDropped) != '\r')) {
        count++;
      }
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
