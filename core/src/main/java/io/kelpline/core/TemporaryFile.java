package io.kelpline.core;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;

/** A private file of appended bytes, deleted when it is closed. For one writer at a time. */
public final class TemporaryFile implements Closeable {
  private final FileChannel channel;
  private long size;

  private TemporaryFile(FileChannel channel) {
    this.channel = channel;
  }

  /** Creates an empty file in the JVM's temporary folder, with a name that ends in the suffix. */
  public static TemporaryFile create(String suffix) throws IOException {
    return new TemporaryFile(
        FileChannel.open(
            Files.createTempFile("kelpline-", suffix),
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE));
  }

  /** Appends all the bytes and returns the position of the first. */
  public long append(byte[] bytes) throws IOException {
    return append(bytes, 0, bytes.length);
  }

  /** Appends a part of the array and returns the position of its first byte. */
  public long append(byte[] bytes, int offset, int length) throws IOException {
    long start = size;
    ByteBuffer rest = ByteBuffer.wrap(bytes, offset, length).slice();
    while (rest.hasRemaining()) {
      channel.write(rest, start + rest.position());
    }
    size += length;
    return start;
  }

  /** Returns exactly this many bytes from the position. */
  public byte[] read(long position, int length) throws IOException {
    byte[] bytes = new byte[length];
    read(position, bytes, 0, length);
    return bytes;
  }

  /** Fills a part of the array with the bytes at the position. */
  public void read(long position, byte[] into, int offset, int length) throws IOException {
    ByteBuffer rest = ByteBuffer.wrap(into, offset, length).slice();
    while (rest.hasRemaining()) {
      if (channel.read(rest, position + rest.position()) < 0) {
        throw new EOFException("a temporary file ends before byte " + (position + length));
      }
    }
  }

  public long size() {
    return size;
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
