package io.kelpline.checkpoint;

import io.kelpline.core.KelplineException;
import io.kelpline.core.Outages;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.function.Function;
import java.util.zip.CRC32C;

/**
 * The frame of every small file: magic, format version, codec, plain length, body and CRC-32C. The
 * magic, the version and the checksum keep their places in every format, so that damage and a newer
 * format can be told apart.
 */
final class Envelope {
  private static final int MAGIC = 0x4B454C50; // KELP
  private static final byte FORMAT = 2;
  private static final int HEADER = 10;

  private Envelope() {}

  static byte[] seal(Encoder body, Compression compression) {
    byte[] plain = body.toBytes();
    byte[] packed = compression.compress(plain);
    ByteBuffer sealed = ByteBuffer.allocate(HEADER + packed.length + Integer.BYTES);
    sealed.putInt(MAGIC).put(FORMAT).put(compression.code).putInt(plain.length).put(packed);
    return sealed.putInt(checksum(sealed.array(), sealed.position())).array();
  }

  static <T> T read(CheckpointStorage storage, String name, Function<Decoder, T> parser)
      throws IOException {
    byte[] bytes;
    try {
      bytes = storage.read(name);
    } catch (NoSuchFileException | FileNotFoundException e) {
      throw new DamagedCheckpointException(name + " is missing.", e);
    }
    ByteBuffer sealed = ByteBuffer.wrap(bytes);
    int end = bytes.length - Integer.BYTES;
    if (end < HEADER || sealed.getInt() != MAGIC || sealed.getInt(end) != checksum(bytes, end)) {
      throw new DamagedCheckpointException(name + " fails its checksum.");
    }
    int format = Byte.toUnsignedInt(sealed.get());
    if (format > FORMAT) {
      throw new KelplineException(
          "The checkpoint's %s has format %d, and this release reads up to %d. Upgrade Kelpline."
              .formatted(name, format, FORMAT));
    }
    try {
      Compression compression = Compression.of(sealed.get());
      Decoder body =
          new Decoder(compression.expand(Arrays.copyOfRange(bytes, HEADER, end), sealed.getInt()));
      T value = parser.apply(body);
      body.requireEnd();
      return value;
    } catch (RuntimeException e) {
      throw new DamagedCheckpointException(
          "%s cannot be read: %s.".formatted(name, Outages.describe(e)), e);
    }
  }

  private static int checksum(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}
