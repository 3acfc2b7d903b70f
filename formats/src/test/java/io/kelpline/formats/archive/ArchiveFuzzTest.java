package io.kelpline.formats.archive;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.primitives.Bytes;
import io.kelpline.formats.Archives;
import io.kelpline.formats.Format;
import io.kelpline.formats.FuzzedFile;
import io.kelpline.formats.Table;
import io.kelpline.testkit.fuzz.Caps;
import io.kelpline.testkit.fuzz.FuzzInput;
import io.kelpline.testkit.fuzz.FuzzTarget;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarUtils;

/** A zip or tar loads, is skipped, or fails with a reason. */
class ArchiveFuzzTest extends FuzzTarget {
  /** A member's codec may take 128 MB, in the look at the archive and in both of its reads. */
  private static final Caps CAPS = Caps.ofMegabytes(3 * 128 + 64);

  private static final int BLOCK = 512;
  private static final int CHECKSUM_AT = 148;
  private static final int CHECKSUM_LENGTH = 8;
  private static final int KIND_AT = 156;
  private static final int MARK_AT = 257;
  private static final String ROWS = "{\"id\":1}\n{\"id\":2}\n";

  @Override
  protected List<byte[]> seeds() throws IOException {
    byte[] gzip = Archives.gzip(Archives.bytesOf(ROWS));
    return List.of(
        FuzzInput.seed(zip(ZipEntry.STORED, "k=v/a.json", ROWS, "b.json.gz", gzip), 0),
        FuzzInput.seed(zip(ZipEntry.DEFLATED, "a.log", ROWS, "README", "text", "d/", ""), 0),
        FuzzInput.seed(zip(ZipEntry.STORED, "a.zip", zip(ZipEntry.DEFLATED, "a.json", ROWS)), 0),
        FuzzInput.seed(tar("a.json", ROWS, "b.json.gz", gzip), 1),
        FuzzInput.seed(tar("long/".repeat(25) + "é.json", ROWS), 1),
        FuzzInput.seed(sparseTar(), 1));
  }

  @Override
  protected int mutants() {
    return 200;
  }

  @Override
  protected Outcome check(FuzzInput input) throws Exception {
    boolean isTar = input.flag();
    return FuzzedFile.read(
        () -> new Table(Format.JSON, "maxRecordSize", "64k"),
        isTar ? "a.tar" : "a.zip",
        isTar ? sealed(input.rest()) : input.rest(),
        CAPS,
        (table, file, rows) -> Outcome.ACCEPTED);
  }

  /** With fixed times, so that the seeds are the same on every run. */
  private static byte[] zip(int method, Object... members) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var zip = new ZipOutputStream(bytes)) {
      for (int i = 0; i < members.length; i += 2) {
        byte[] content = Archives.bytesOf(members[i + 1]);
        var checksum = new CRC32();
        checksum.update(content);
        var entry = new ZipEntry((String) members[i]);
        entry.setMethod(method);
        entry.setSize(content.length);
        entry.setCrc(checksum.getValue());
        entry.setTimeLocal(LocalDate.of(2026, 1, 1).atStartOfDay());
        zip.putNextEntry(entry);
        zip.write(content);
      }
    }
    return bytes.toByteArray();
  }

  /** Without the blocks of zeros that end it. */
  private static byte[] tar(Object... members) throws IOException {
    byte[] tar = Archives.tar(members);
    return Arrays.copyOf(tar, tar.length - 2 * BLOCK);
  }

  private static byte[] sparseTar() throws IOException {
    String notes =
        note("GNU.sparse.size=" + ROWS.length())
            + note("GNU.sparse.numblocks=1")
            + note("GNU.sparse.map=0," + ROWS.length());
    byte[] tar = tar("notes", notes, "a.json", ROWS);
    tar[KIND_AT] = 'x';
    return tar;
  }

  private static String note(String text) {
    return (text.length() + "00 \n".length()) + " " + text + "\n";
  }

  /** Gives each header its checksum, and the archive its end, so that a change gets past those. */
  private static byte[] sealed(byte[] blocks) {
    byte[] tar = Bytes.concat(blocks, new byte[3 * BLOCK - blocks.length % BLOCK]);
    for (int at = 0; at < blocks.length; at += BLOCK) {
      if (new String(tar, at + MARK_AT, "ustar".length(), ISO_8859_1).equals("ustar")) {
        Arrays.fill(tar, at + CHECKSUM_AT, at + CHECKSUM_AT + CHECKSUM_LENGTH, (byte) ' ');
        long sum = TarUtils.computeCheckSum(Arrays.copyOfRange(tar, at, at + BLOCK));
        TarUtils.formatCheckSumOctalBytes(sum, tar, at + CHECKSUM_AT, CHECKSUM_LENGTH);
      }
    }
    return tar;
  }
}
