package io.kelpline.formats.orc;

import io.kelpline.formats.FileBytes;
import io.kelpline.formats.Part;
import io.kelpline.formats.input.Parts;
import io.kelpline.formats.limit.Limits;
import io.kelpline.formats.limit.RecordSize;
import io.kelpline.formats.row.BlockFileReader;
import io.kelpline.formats.row.RowBuilder;
import io.kelpline.formats.row.TypedRows;
import io.kelpline.formats.value.Scalars;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcProto.StripeInformation;

/** Reads ORC with its library's decoders, a stripe at a time. */
public final class OrcReader extends BlockFileReader {
  public OrcReader(Scalars scalars, Limits limits) {
    super("ORC", "ORC", scalars, limits);
  }

  @Override
  protected boolean growsByBlocks() {
    return false;
  }

  @Override
  protected List<Part> splitBlocks(FileBytes file, long targetBytes) throws IOException {
    try (OrcInput input = new OrcInput(file, limits)) {
      return Parts.ofBlocks(
          input.stripes().stream().map(StripeInformation::getOffset).toList(),
          file.size(),
          targetBytes);
    }
  }

  @Override
  protected void readBlocks(FileBytes file, Part part, RowBuilder rows) throws IOException {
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
