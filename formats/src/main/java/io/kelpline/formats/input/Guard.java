package io.kelpline.formats.input;

import io.kelpline.columns.RowBatch;
import io.kelpline.formats.FileBytes;
import io.kelpline.formats.RowSink;
import io.kelpline.formats.codec.BulkInputStream;
import io.kelpline.formats.limit.BrokenFileException;
import io.kelpline.formats.limit.Limits;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the first failure of the store or the sink. Parsers and codecs wrap or swallow
 * exceptions, and an outage must never pass for a broken or a shorter file.
 */
public final class Guard extends FileView implements RowSink {
  /** How many unpacked bytes make a step of progress. */
  public static final int REPORT_EVERY = 256 << 10;

  /** Work whose failure says nothing about the file's content. */
  interface Call<T> {
    T run() throws IOException;
  }

  private final RowSink sink;
  private final @Nullable Guard archive;
  private final Expansion expansion;

  // A ReadAhead reads and reports on a thread of its own.
  private volatile @Nullable Throwable failure;

  public Guard(FileBytes file, RowSink sink) {
    this(file, sink, null, new Expansion(file.size()));
  }

  private Guard(FileBytes file, RowSink sink, @Nullable Guard archive, Expansion expansion) {
    super(file);
    this.sink = sink;
    this.archive = archive;
    this.expansion = expansion;
  }

  /** For a member of this archive. Its outages and its unpacked bytes are the archive's too. */
  public Guard ofMember(FileBytes member) {
    return new Guard(member, this, this, expansion.ofMember());
  }

  @Override
  public void unpacksTo(long length, Limits limits) {
    expansion.reach(length, limits);
  }

  <T> T call(Call<T> call) throws IOException {
    try {
      return call.run();
    } catch (IOException | RuntimeException e) {
      remember(e);
      throw e;
    }
  }

  @Override
  public void accept(@Nullable Object[] row) throws IOException {
    try {
      sink.accept(row);
    } catch (Throwable e) { // Scala code throws checked exceptions without declaring them.
      remember(e);
      throw e;
    }
  }

  @Override
  public void acceptAll(RowBatch batch) throws IOException {
    try {
      sink.acceptAll(batch);
    } catch (Throwable e) {
      remember(e);
      throw e;
    }
  }

  @Override
  public void progressed() throws IOException {
    try {
      sink.progressed();
    } catch (Throwable e) {
      remember(e);
      throw e;
    }
  }

  private synchronized void remember(Throwable e) {
    if (failure == null) {
      failure = e;
    }
    if (archive != null && !(e instanceof BrokenFileException)) {
      archive.remember(e);
    }
  }

  public void rethrow() throws IOException {
    if (failure != null) {
      throw ExceptionUtils.asRuntimeException(failure);
    }
  }

  @Override
  public long size() {
    return file.size();
  }

  @Override
  public InputStream open(long from, long to) throws IOException {
    return around(call(() -> file.open(from, to)));
  }

  InputStream around(InputStream in) {
    return new BulkInputStream() {
      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        return call(() -> in.read(into, offset, length));
      }

      @Override
      public void close() throws IOException {
        call(
            () -> {
              in.close();
              return in;
            });
      }
    };
  }
}
