package io.kelpline.checkpoint;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;

/** A storage of one file in memory, which it gives under any name. */
final class SealedFile implements CheckpointStorage {
  private static final int MAGIC = 0x4B454C50;
  private static final byte FORMAT = 2;
  private static final int BEFORE_CODEC = 5;

  private byte[] bytes = {};

  /** Puts a right checksum around any codec, length and body, so that the decoders see them. */
  static SealedFile around(byte[] inner) {
    var sealed = ByteBuffer.allocate(BEFORE_CODEC + inner.length + Integer.BYTES);
    sealed.putInt(MAGIC).put(FORMAT).put(inner);
    var checksum = new CRC32C();
    checksum.update(sealed.array(), 0, sealed.position());
    var file = new SealedFile();
    file.bytes = sealed.putInt((int) checksum.getValue()).array();
    return file;
  }

  static SealedFile of(Compression codec, int plainLength, byte[] body) {
    var inner = ByteBuffer.allocate(1 + Integer.BYTES + body.length);
    return around(inner.put(codec.code).putInt(plainLength).put(body).array());
  }

  static SealedFile ofPlain(byte[] body) {
    return of(Compression.NONE, body.length, body);
  }

  /** What {@link #around} takes. */
  byte[] inner() {
    return from(BEFORE_CODEC);
  }

  byte[] body() {
    return from(BEFORE_CODEC + 1 + Integer.BYTES);
  }

  private byte[] from(int start) {
    return Arrays.copyOfRange(bytes, start, bytes.length - Integer.BYTES);
  }

  @Override
  public void write(String name, byte[] content) {
    bytes = content;
  }

  @Override
  public byte[] read(String name) {
    return bytes;
  }

  @Override
  public void upload(Path from, String name) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void download(String name, Path to) {
    throw new UnsupportedOperationException();
  }

  @Override
  public List<Item> list(String folder) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void delete(String name) {
    throw new UnsupportedOperationException();
  }
}
