package io.kelpline.ingest.stream;

import java.io.Serializable;
import java.util.List;

/** A message of the topic. One that is too long to be a notice is empty. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Message(int partition, long offset, byte[] value) implements Serializable {
  /** Some of one partition's messages, in order. The driver answers with how many it has taken. */
  record Run(List<Message> messages) implements Serializable {}
}
