package io.kelpline.formats;

import java.io.Serializable;

/** A file's bytes {@code from} (inclusive) to {@code to} (exclusive). */
public record Part(long from, long to) implements Serializable {
  public boolean contains(long offset) {
    return from <= offset && offset < to;
  }
}
