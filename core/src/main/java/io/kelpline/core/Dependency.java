package io.kelpline.core;

import java.time.Instant;

/** Another system that can be down. */
public enum Dependency {
  KAFKA("Kafka"),
  FILER("the filer"),
  FOLDER("the SOURCE folder");

  private final String words;

  Dependency(String words) {
    this.words = words;
  }

  public Wait downSince(Instant since, String detail) {
    return new Wait(words + ", which has been unreachable", since, detail);
  }
}
