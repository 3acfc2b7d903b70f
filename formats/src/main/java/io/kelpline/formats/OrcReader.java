package io.kelpline.formats;

import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcProto.StripeInformation;

/** Reads ORC with its library's decoders, a stripe at a time. */
final class OrcReader extends BlockFileReader {
  OrcReader(Scalars scalars, Limits limits) {
    super("ORC", "ORC", scalars, limits);
  }

  @Override
  boolean growsByBlocks() {
    return false;
  }

  @Override
  List<Part> splitBlocks(FileBytes file, long targetBytes) throws IOException {
    try (OrcInput input = new OrcInput(file, limits)) {
      return Part.ofBlocks(
          input.stripes().stream().map(StripeInformation::getOffset).toList(),
          file.size(),
          targetBytes);
    }
  }

  @Override
  void readBlocks(FileBytes file, Part part, RowBuilder rows) throws IOException {
    try (OrcInput input = new OrcInput(file, limits)) {
      OrcRecords records = new OrcRecords(input.schema(), input.isFromSpark(), limits);
      TypedRows out = new TypedRows(records.schema(), scalars, rows);
      RecordSize ahead = new RecordSize(limits);
      for (StripeInformation place : input.stripes()) {
        long count = place.getNumberOfRows();
        if (place.getOffset() < 0 || place.getOffset() >= file.size()) {
          throw new EOFException();
        } else if (part.contains(place.getOffset()) && count != 0 && out.wantsMore()) {
          OrcStripe stripe = input.read(place);
          records.setWriterZone(stripe.getWriterTimezone());
          readRows(
              new OrcBatches(input.schema(), stripe, count, input.newDecoder(), ahead),
              records,
              out);
        }
      }
    }
  }

  private static void readRows(OrcBatches batches, OrcRecords records, TypedRows out)
      throws IOException {
    for (VectorizedRowBatch batch; out.wantsMore() && (batch = batches.next()) != null; ) {
      for (int row = 0; row < batch.size && out.wantsMore(); row++) {
        out.add(records.row(batch, row));
      }
    }
  }
}
