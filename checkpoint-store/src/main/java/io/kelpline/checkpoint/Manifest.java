package io.kelpline.checkpoint;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * A snapshot: the database as it was after one journal record.
 *
 * @param records how many file records it holds
 * @param smallFiles RocksDB's own description of its SST files, by file name
 */
record Manifest(RecordId position, long records, List<Sst> ssts, Map<String, byte[]> smallFiles) {
  static final Manifest EMPTY = new Manifest(RecordId.NONE, 0, List.of(), Map.of());
  private static final Pattern SMALL_FILE = Pattern.compile("CURRENT|MANIFEST-\\d{1,20}");
  static final Pattern SST_FILE = Pattern.compile("\\d{1,20}\\.sst");

  /** An SST file, and the epoch that uploaded it. */
  record Sst(String localName, int epoch, long size, int checksum) {
    static Sst of(Path file, int epoch) throws IOException {
      CRC32C crc = new CRC32C();
      ByteBuffer buffer = ByteBuffer.allocate(1 << 18);
      try (FileChannel channel = FileChannel.open(file)) {
        while (channel.read(buffer.clear()) >= 0) {
          crc.update(buffer.flip());
        }
        return new Sst(file.getFileName().toString(), epoch, channel.size(), (int) crc.getValue());
      }
    }

    String storedName() {
      return Layout.sst(epoch, checksum, localName);
    }

    boolean isAmong(Map<String, Long> storedSizes) {
      return storedSizes.getOrDefault(storedName(), -1L) == size;
    }
  }

  static Manifest read(CheckpointStorage storage, RecordId position) throws IOException {
    return Envelope.read(
        storage,
        Layout.snapshot(position),
        in -> {
          RecordId found = in.id();
          checkArgument(found.equals(position), "it holds snapshot %s", found);
          long records = in.number();
          List<Sst> ssts =
              in.list(
                  () ->
                      new Sst(name(in, SST_FILE), in.smallNumber(), in.number(), in.smallNumber()));
          checkArgument(
              ssts.stream().map(Sst::localName).distinct().count() == ssts.size(),
              "it names a file twice");
          Map<String, byte[]> smallFiles = new TreeMap<>();
          in.list(() -> Map.entry(name(in, SMALL_FILE), in.bytes()))
              .forEach(file -> smallFiles.put(file.getKey(), file.getValue()));
          return new Manifest(position, records, ssts, smallFiles);
        });
  }

  void write(CheckpointStorage storage, Compression compression) throws IOException {
    Encoder out = new Encoder().id(position).number(records).number(ssts.size());
    ssts.forEach(
        sst ->
            out.text(sst.localName())
                .number(sst.epoch())
                .number(sst.size())
                .number(sst.checksum()));
    out.number(smallFiles.size());
    smallFiles.forEach((name, bytes) -> out.text(name).bytes(bytes));
    storage.write(Layout.snapshot(position), Envelope.seal(out, compression));
  }

  /** Throws unless every SST file is stored at its full size. */
  Manifest requireWhole(Map<String, Long> storedSizes) {
    for (Sst sst : ssts) {
      if (!sst.isAmong(storedSizes)) {
        throw new DamagedCheckpointException(
            sst.storedName()
                + (storedSizes.containsKey(sst.storedName())
                    ? " has the wrong size."
                    : " is missing."));
      }
    }
    return this;
  }

  // A restore creates these files, so no name may lead out of its folder.
  private static String name(Decoder in, Pattern allowed) {
    String name = in.text();
    checkArgument(allowed.matcher(name).matches(), "it names a file that is not the database's");
    return name;
  }
}
