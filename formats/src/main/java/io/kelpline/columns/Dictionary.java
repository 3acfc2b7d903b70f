package io.kelpline.columns;

/**
 * Plain values that a file gives by their numbers.
 *
 * @param starts where each lies, and then where the last one ends
 * @param longest the bytes of the longest
 */
@SuppressWarnings("ArrayRecordComponent") // Each is equal to itself alone.
public record Dictionary(PlainValues entries, int[] starts, int longest) {
  public int size() {
    return starts.length - 1;
  }

  public void addTo(PlainValues out, int entry) {
    out.add(entries.array(), starts[entry], starts[entry + 1]);
  }
}
