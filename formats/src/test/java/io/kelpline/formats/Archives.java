package io.kelpline.formats;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.GZIPOutputStream;

/** Packs bytes with the libraries' own writers. */
public final class Archives {
  public interface Packer {
    OutputStream around(OutputStream out) throws IOException;
  }

  private Archives() {}

  public static byte[] pack(byte[] content, Packer packer) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = packer.around(bytes)) {
      out.write(content);
    }
    return bytes.toByteArray();
  }

  public static byte[] gzip(byte[] content) throws IOException {
    return pack(content, GZIPOutputStream::new);
  }
}
