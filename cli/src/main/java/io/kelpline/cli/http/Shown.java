package io.kelpline.cli.http;

/** What a process does: it loads tables, or it only announces files. */
public sealed interface Shown permits ShownJob, Shown.Announcing {
  /** A notifier's work. */
  record Announcing(String source, String topic, String broker) implements Shown {}
}
