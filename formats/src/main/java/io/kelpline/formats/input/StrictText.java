package io.kelpline.formats.input;

import com.google.common.base.Utf8;
import io.kelpline.formats.codec.BlockInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/** Text in any encoding, as UTF-8. It delivers all that precedes an invalid byte, then throws. */
public final class StrictText extends BlockInputStream {
  /** The next byte is not valid in the encoding. */
  public static final class InvalidByteException extends IOException {
    private static final long serialVersionUID = 1;

    InvalidByteException(Charset charset, byte value) {
      super("is not valid %s (byte 0x%02X)".formatted(charset.name(), value));
    }
  }

  /** Working memory, kept from file to file. */
  public static final class Buffers {
    private final byte[] bytes = new byte[64 << 10];
    private final CharBuffer chars = CharBuffer.allocate(128 << 10);
  }

  private final InputStream in;
  private final Charset charset;
  private final CharsetDecoder decoder;
  private final byte[] array;
  private final ByteBuffer bytes;
  private final CharBuffer chars;
  private boolean ended;
  private boolean invalid;

  public StrictText(InputStream in, Charset charset, Buffers buffers) {
    this.in = in;
    this.charset = charset;
    decoder = charset.newDecoder();
    array = buffers.bytes;
    bytes = ByteBuffer.wrap(array, 0, 0);
    chars = buffers.chars;
  }

  @Override
  protected @Nullable ByteBuffer nextBlock() throws IOException {
    boolean isUtf8 = charset.equals(StandardCharsets.UTF_8);
    if (next(/* wantsChars= */ !isUtf8) == null) {
      return null;
    }
    return isUtf8
        ? ByteBuffer.wrap(array, 0, bytes.position())
        : StandardCharsets.UTF_8.encode(chars);
  }

  /** For a caller that wants no bytes: the next block, which may be empty, or null at the end. */
  public @Nullable CharBuffer nextChars() throws IOException {
    return next(/* wantsChars= */ true);
  }

  private @Nullable CharBuffer next(boolean wantsChars) throws IOException {
    if (invalid) {
      throw new InvalidByteException(charset, bytes.get(bytes.position()));
    } else if (ended) {
      return null;
    }
    bytes.compact();
    bytes.position(bytes.position() + in.readNBytes(array, bytes.position(), bytes.remaining()));
    ended = bytes.hasRemaining();
    bytes.flip().position(wantsChars ? 0 : soundUtf8(bytes.limit()));
    invalid = decoder.decode(bytes, chars.clear(), ended).isError();
    return chars.flip();
  }

  /** How many of the first bytes need no decoder, which is slow from a block's first accent on. */
  private int soundUtf8(int length) {
    int at = Words.skipAscii(array, 0, length);
    for (int end = at; at < length; end = at) {
      while (end < length && array[end] < 0) {
        end++;
      }
      if (!Utf8.isWellFormed(array, at, end - at)) {
        break;
      }
      at = Words.skipAscii(array, end, length);
    }
    return at;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
