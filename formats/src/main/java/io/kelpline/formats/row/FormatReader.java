package io.kelpline.formats.row;

import io.kelpline.formats.Part;
import io.kelpline.formats.input.Guard;
import io.kelpline.formats.limit.BrokenFileException;
import java.io.IOException;
import java.util.List;

/** Reads one format, file after file. A fault of the file is a {@link BrokenFileException}. */
public interface FormatReader {
  /** Reads a part that is not empty, and says whether it is resumable. */
  boolean read(Guard file, Part part, RowBuilder rows) throws IOException;

  List<Part> split(Guard file, long targetBytes) throws IOException;
}
