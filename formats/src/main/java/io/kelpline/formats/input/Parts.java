package io.kelpline.formats.input;

import io.kelpline.formats.Part;
import java.util.ArrayList;
import java.util.List;

/** Cuts a file into parts. */
public final class Parts {
  private Parts() {}

  /** The parts between the given starts, the first of which is 0. */
  public static List<Part> startingAt(List<Long> starts, long size) {
    List<Part> parts = new ArrayList<>();
    for (int i = 0; i < starts.size(); i++) {
      parts.add(new Part(starts.get(i), i + 1 < starts.size() ? starts.get(i + 1) : size));
    }
    return parts;
  }

  /** Parts of about {@code targetBytes}, each of which but the first begins with a block. */
  public static List<Part> ofBlocks(List<Long> blockOffsets, long size, long targetBytes) {
    List<Long> starts = new ArrayList<>(List.of(0L));
    for (long offset : blockOffsets.stream().sorted().skip(1).toList()) {
      // Counted from the file's start, so that the excess of each part does not add up.
      if (offset / targetBytes > starts.get(starts.size() - 1) / targetBytes && offset < size) {
        starts.add(offset);
      }
    }
    return startingAt(starts, size);
  }
}
