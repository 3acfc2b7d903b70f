package io.kelpline.filer;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A download whose reader is freed at once by an interrupt, or by a close from another thread. */
final class InterruptibleStream extends InputStream {
  private static final Logger LOG = LoggerFactory.getLogger(InterruptibleStream.class);
  private static final int BLOCK_BYTES = 128 << 10;

  private final InputStream socket;

  // A wait that was given up must not write to the reader's array.
  private byte[] block = {};
  private ByteArrayInputStream fetched = new ByteArrayInputStream(block);

  private @Nullable BlockingCall<Integer> lastWait;
  private volatile boolean closed;

  InterruptibleStream(InputStream socket) {
    this.socket = socket;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    requireOpen();
    if (fetched.available() == 0) {
      if (socket.available() > 0) {
        return socket.read(buffer, offset, length);
      }
      try {
        int count = fetch().await();
        fetched = new ByteArrayInputStream(block, 0, count);
      } catch (IOException e) {
        close();
        throw e;
      }
    }
    return fetched.read(buffer, offset, length);
  }

  private synchronized BlockingCall<Integer> fetch() throws IOException {
    requireOpen();
    if (block.length == 0) {
      block = new byte[BLOCK_BYTES];
    }
    lastWait = new BlockingCall<>(() -> socket.readNBytes(block, 0, BLOCK_BYTES), this::release);
    return lastWait;
  }

  private void requireOpen() throws IOException {
    if (closed) {
      throw new IOException("the download is closed");
    }
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    if (lastWait == null) {
      release();
    } else {
      lastWait.giveUp();
    }
  }

  private void release() {
    try {
      socket.close();
    } catch (IOException e) {
      LOG.debug("A download did not close: {}", e.getMessage());
    }
  }
}
