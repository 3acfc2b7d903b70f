package io.kelpline.formats.limit;

import io.kelpline.core.options.Options;
import io.kelpline.formats.FormatOptions;

/** The limits past which a file fails, so that no file can exhaust the memory. */
public record Limits(int recordSize, int depth, int expansion) {
  /** For values that are in the table already. */
  public static final Limits NONE = new Limits(Integer.MAX_VALUE, 1_000, Integer.MAX_VALUE);

  private static final long FREE_EXPANSION = 64 << 20;

  public static Limits of(Options options) {
    return new Limits(
        options.get(FormatOptions.MAX_RECORD_SIZE),
        options.get(FormatOptions.MAX_NESTING_DEPTH),
        options.get(FormatOptions.MAX_EXPANSION));
  }

  public void checkExpansion(long packed, long unpacked) {
    if (unpacked > FREE_EXPANSION && unpacked / expansion > packed) {
      throw new BrokenFileException(
          "it unpacks to more than maxExpansion (%d) times its size. If that is intended, raise the option, then run `kelpline retry`.",
          expansion);
    }
  }

  public int blockSize() {
    return (int) Math.min(Math.max(4L * recordSize, 128 << 20), Integer.MAX_VALUE - 16);
  }

  /** Checks the length of something that holds many records and is unpacked whole. */
  public int checkBlock(String what, long length) {
    if (length < 0) {
      throw new IllegalArgumentException(what + " has a negative length");
    } else if (length > blockSize()) {
      throw new BrokenFileException(
          "%s is over 128 MB and four times maxRecordSize. Write smaller ones, or raise the option and run `kelpline retry`.",
          what);
    }
    return (int) length;
  }

  /** Checks the length of a header or footer, which takes many times that once it is parsed. */
  public int checkMetadata(String what, long length) {
    if (length > blockSize() / 16) {
      throw new BrokenFileException(
          "%s is over 8 MB and a quarter of maxRecordSize. If that is intended, raise the option, then run `kelpline retry`.",
          what);
    }
    return checkBlock(what, length);
  }

  /** Checks JSON that is made of a record's values. Twice the limit leaves room for escapes. */
  public void checkJson(long length) {
    if (length > 2L * recordSize) {
      throw new BrokenFileException(
          "a record's rescued data, or a value turned into JSON text, is over twice maxRecordSize (%d bytes). Give its values columns that fit them or raise the option, then run `kelpline retry`.",
          recordSize);
    }
  }

  public void checkDepth(int levels) {
    if (levels > depth) {
      throw BrokenFileException.tooDeep("the schema", depth);
    }
  }
}
