package io.kelpline.formats.parquet;

import com.google.common.base.Throwables;
import io.kelpline.formats.limit.BlockMemory;
import io.kelpline.formats.limit.Limits;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.format.FileMetaData;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.protocol.TList;
import shaded.parquet.org.apache.thrift.protocol.TStruct;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;
import shaded.parquet.org.apache.thrift.transport.TTransportException;

/** Parses a footer and counts the objects that it becomes, each of which may be one byte in it. */
final class ParquetFooter extends TCompactProtocol {
  private static final int PER_OBJECT = 56;
  private static final int PER_ITEM = 4;

  private final BlockMemory memory;

  private ParquetFooter(byte[] bytes, Limits limits) throws TException {
    super(new TIOStreamTransport(new ByteArrayInputStream(bytes)), bytes.length, bytes.length);
    memory = new BlockMemory("a footer", limits);
  }

  static FileMetaData parse(byte[] bytes, Limits limits) throws IOException {
    FileMetaData footer = new FileMetaData();
    try {
      footer.read(new ParquetFooter(bytes, limits));
    } catch (TException e) {
      throw inPlainWords(new IOException(e));
    }
    return footer;
  }

  /** Thrift reports the end of its bytes as a socket that was closed. */
  static IOException inPlainWords(IOException failure) {
    return Throwables.getRootCause(failure) instanceof TTransportException
        ? new EOFException()
        : failure;
  }

  @Override
  public TStruct readStructBegin() throws TException {
    memory.take(PER_OBJECT);
    return super.readStructBegin();
  }

  @Override
  public TList readListBegin() throws TException {
    TList list = super.readListBegin();
    memory.take(PER_OBJECT + (long) PER_ITEM * list.size);
    return list;
  }

  @Override
  public String readString() throws TException {
    String text = super.readString();
    memory.take((long) PER_OBJECT + text.length());
    return text;
  }

  @Override
  public ByteBuffer readBinary() throws TException {
    ByteBuffer bytes = super.readBinary();
    memory.take((long) PER_OBJECT + bytes.remaining());
    return bytes;
  }

  /** An item of a list of numbers is boxed. */
  @Override
  public long readI64() throws TException {
    memory.take(Long.BYTES);
    return super.readI64();
  }
}
