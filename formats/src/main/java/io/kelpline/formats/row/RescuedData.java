package io.kelpline.formats.row;

import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.value.JsonText;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.unsafe.types.UTF8String;

/** One row's rescued data. Each key repeats its whole path, so it can far outgrow the record. */
public final class RescuedData {
  /** What it costs to remember a key, beside its text. */
  private static final int PER_KEY = 32;

  private final Limits limits;
  private final ByteArrayOutputStream json = new ByteArrayOutputStream();
  private Set<String> keys = new HashSet<>();

  RescuedData(Limits limits) {
    this.limits = limits;
  }

  boolean isEmpty() {
    return keys.isEmpty();
  }

  void clear() {
    if (!isEmpty()) {
      keys = new HashSet<>();
      json.reset();
    }
  }

  /** Adds a key to those that are taken, with a number if it is there already. */
  public static String claim(String key, Set<String> keys) {
    String free = key;
    for (int n = 2; !keys.add(free); n = Math.max(n + 1, keys.size())) {
      free = key + "#" + n;
    }
    return free;
  }

  void add(String key, String value) {
    json.write(isEmpty() ? '{' : ',');
    append(JsonText.quote(claim(key, keys), limits));
    json.write(':');
    append(value);
  }

  private void append(String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    limits.checkJson((long) json.size() + bytes.length + (long) PER_KEY * keys.size());
    json.writeBytes(bytes);
  }

  /** Closes the object. Nothing can be added until it is cleared. */
  UTF8String finish() {
    json.write('}');
    return UTF8String.fromBytes(json.toByteArray());
  }
}
