package io.kelpline.formats.value;

import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.spark.unsafe.types.UTF8String;

/** Delta has no type for a UUID, so its 16 bytes become text. */
public final class Uuids {
  private Uuids() {}

  public static UTF8String text(byte[] bytes) {
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return UTF8String.fromString(new UUID(halves.getLong(), halves.getLong()).toString());
  }
}
