package io.kelpline.notifier;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message of the topic. One that is too long to be a notice is empty. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Message(int partition, long offset, byte[] value) implements Serializable {
  private static final int LONGEST_NOTICE = 64 << 10;

  public static Message of(int partition, long offset, byte @Nullable [] value) {
    return new Message(
        partition, offset, value == null || value.length > LONGEST_NOTICE ? new byte[0] : value);
  }

  /** Some of one partition's messages, in order. The driver answers with how many it has taken. */
  public record Run(List<Message> messages) implements Serializable {}
}
