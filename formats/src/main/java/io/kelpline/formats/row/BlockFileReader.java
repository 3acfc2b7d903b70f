package io.kelpline.formats.row;

import io.kelpline.formats.FileBytes;
import io.kelpline.formats.Part;
import io.kelpline.formats.codec.Codec;
import io.kelpline.formats.input.Guard;
import io.kelpline.formats.input.LocalCopy;
import io.kelpline.formats.input.Ranges;
import io.kelpline.formats.input.Unpacked;
import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.value.Scalars;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** A binary format whose files carry their schema and consist of blocks that read on their own. */
public abstract class BlockFileReader implements FormatReader {
  /** A file up to this size is fetched in one round trip. */
  private static final int SMALL = 4 << 20;

  protected final Scalars scalars;
  protected final Limits limits;
  private final String label;
  private final String magic;

  protected BlockFileReader(String label, String magic, Scalars scalars, Limits limits) {
    this.label = label;
    this.magic = magic;
    this.scalars = scalars;
    this.limits = limits;
  }

  /** Reads the blocks that start within the part. Any exception means that the file is damaged. */
  protected abstract void readBlocks(FileBytes file, Part part, RowBuilder rows) throws IOException;

  protected abstract List<Part> splitBlocks(FileBytes file, long targetBytes) throws IOException;

  /** Whether a file grows by blocks added at its end. */
  protected abstract boolean growsByBlocks();

  @Override
  public final boolean read(Guard file, Part part, RowBuilder rows) throws IOException {
    try {
      FileBytes bytes = file.size() <= SMALL ? LocalCopy.inMemory(file) : file;
      byte[] head = Ranges.head(bytes, Codec.MARK_LENGTH);
      // The mark comes first: pandas users name plain Parquet files .parquet.gzip.
      if (hasMagic(head)) {
        readBlocks(bytes, part, rows);
        return growsByBlocks() || part.to() < file.size();
      }
      Codec codec = Unpacked.codecOf(file, head).orElseThrow(() -> otherKind(head));
      try (InputStream content = new Unpacked(codec, bytes.open(0, file.size()), limits, file);
          LocalCopy copy = LocalCopy.onDisk(file, content)) {
        byte[] innerHead = Ranges.head(copy, Codec.MARK_LENGTH);
        if (hasMagic(innerHead)) {
          readBlocks(copy, new Part(0, copy.size()), rows);
        } else if (copy.size() > 0) {
          throw otherKind(innerHead);
        }
        return false;
      }
    } catch (BrokenFileException e) {
      throw e;
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw BrokenFileException.damaged(label, e);
    }
  }

  @Override
  public final List<Part> split(Guard file, long targetBytes) {
    try {
      return hasMagic(Ranges.head(file, Codec.MARK_LENGTH))
          ? splitBlocks(file, targetBytes)
          : List.of(new Part(0, file.size()));
    } catch (IOException | RuntimeException | StackOverflowError | OutOfMemoryError e) {
      throw BrokenFileException.damaged(label, e);
    }
  }

  private boolean hasMagic(byte[] head) {
    return new String(head, StandardCharsets.ISO_8859_1).startsWith(magic);
  }

  private BrokenFileException otherKind(byte[] head) {
    return new String(head, StandardCharsets.ISO_8859_1).startsWith("PARE")
        ? new BrokenFileException(
            "it is encrypted Parquet, which cannot be read. Send it without encryption.")
        : new BrokenFileException(
            "it does not start as %s files do. Check the format option, or exclude the file.",
            label);
  }
}
