package io.kelpline.formats.orc;

import io.kelpline.formats.limit.RecordSize;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcProto.Stream;
import org.apache.orc.TypeDescription;
import org.apache.orc.impl.BitFieldReader;
import org.apache.orc.impl.InStream;
import org.apache.orc.impl.IntegerReader;
import org.apache.orc.impl.RunLengthByteReader;
import org.apache.orc.impl.reader.tree.BatchReader;
import org.apache.orc.impl.reader.tree.TypeReader.ReadPhase;
import org.jspecify.annotations.Nullable;

/**
 * A stripe's rows in batches of bounded size. The library sizes its vectors by the lengths in the
 * file, so those are read ahead of it: they decide where a batch ends, and whether a row may be.
 */
final class OrcBatches {
  /** A batch ends with the row that takes it past this. */
  private static final int BATCH_BYTES = 4 << 20;

  /** Vectors never shrink and keep old texts alive, so they are replaced after this much. */
  private static final int RENEWAL_BYTES = 32 << 20;

  /** Adds to {@link #size} what a column's next value takes beyond its {@link #width}. */
  private interface Measure {
    void next() throws IOException;
  }

  private final TypeDescription schema;
  private final OrcStripe stripe;
  private final BatchReader decoder;
  private final RecordSize size;
  private final List<Items> collections = new ArrayList<>();
  private final @Nullable Measure row;
  private final int capacity;
  private VectorizedRowBatch batch;
  private long rowsLeft;
  private long sinceRenewal;

  OrcBatches(
      TypeDescription schema, OrcStripe stripe, long rows, BatchReader decoder, RecordSize size)
      throws IOException {
    this.schema = schema;
    this.stripe = stripe;
    this.decoder = decoder;
    this.size = size;
    rowsLeft = rows;
    // The library ignores the nulls of the outermost struct.
    row = schema.getCategory() == TypeDescription.Category.STRUCT ? all(schema) : measure(schema);
    capacity =
        (int) Math.max(1, Math.min(VectorizedRowBatch.DEFAULT_SIZE, BATCH_BYTES / width(schema)));
    batch = schema.createRowBatch(capacity);
    decoder.startStripe(stripe, ReadPhase.ALL);
  }

  /** The next batch, which is valid until the one after; null at the end. */
  @Nullable VectorizedRowBatch next() throws IOException {
    if (rowsLeft == 0) {
      return null;
    } else if (sinceRenewal > RENEWAL_BYTES) {
      batch = schema.createRowBatch(capacity);
      sinceRenewal = 0;
    }
    int rows = measureRows((int) Math.min(capacity, rowsLeft));
    rowsLeft -= rows;
    decoder.nextBatch(batch, rows, ReadPhase.ALL);
    return batch;
  }

  private int measureRows(int most) throws IOException {
    int rows = 0;
    long bytes = 0;
    for (; rows < most && bytes < BATCH_BYTES; rows++) {
      size.beginNext();
      if (row != null) {
        row.next();
      }
      bytes += size.bytes();
    }
    collections.forEach(Items::endBatch);
    sinceRenewal += bytes;
    return rows;
  }

  /** What a value takes in the vectors even if it is null. */
  private static long width(TypeDescription type) {
    return switch (type.getCategory()) {
      case STRUCT, UNION -> RecordSize.OBJECT + childrenWidth(type);
      case DECIMAL -> RecordSize.DECIMAL;
      case BOOLEAN, BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, DATE, TIMESTAMP, TIMESTAMP_INSTANT ->
          RecordSize.NUMBER;
      default -> RecordSize.OBJECT;
    };
  }

  private static long childrenWidth(TypeDescription type) {
    return type.getChildren().stream().mapToLong(OrcBatches::width).sum();
  }

  /** Null for a column whose values take only their width, as a dictionary's do. */
  private @Nullable Measure measure(TypeDescription type) throws IOException {
    int column = type.getId();
    Measure value =
        switch (type.getCategory()) {
          case STRUCT -> all(type);
          case UNION -> union(type);
          case LIST, MAP -> {
            Items items = new Items(stripe.lengths(column), childrenWidth(type), all(type));
            collections.add(items);
            yield items;
          }
          case STRING, CHAR, VARCHAR, BINARY, Geometry, Geography ->
              stripe.hasDictionary(column) ? null : bytes(stripe.lengths(column));
          default -> null;
        };
    InStream nulls = stripe.stream(column, Stream.Kind.PRESENT);
    if (value == null || nulls == null) {
      return value;
    }
    BitFieldReader present = new BitFieldReader(nulls);
    return () -> {
      if (present.next() == 1) {
        value.next();
      }
    };
  }

  private Measure bytes(IntegerReader lengths) {
    return () -> size.add(length(lengths));
  }

  /** Held to an int's range, which is past every limit, so that no product overflows. */
  private static long length(IntegerReader lengths) throws IOException {
    long length = lengths.next();
    return length < 0 ? Integer.MAX_VALUE : Math.min(length, Integer.MAX_VALUE);
  }

  private @Nullable Measure[] children(TypeDescription type) throws IOException {
    @Nullable Measure[] children = new Measure[type.getChildren().size()];
    for (int i = 0; i < children.length; i++) {
      children[i] = measure(type.getChildren().get(i));
    }
    return children;
  }

  private @Nullable Measure all(TypeDescription type) throws IOException {
    Measure[] children =
        Arrays.stream(children(type)).filter(Objects::nonNull).toArray(Measure[]::new);
    if (children.length == 0) {
      return null;
    }
    return () -> {
      for (Measure child : children) {
        child.next();
      }
    };
  }

  private Measure union(TypeDescription type) throws IOException {
    @Nullable Measure[] members = children(type);
    RunLengthByteReader tags =
        new RunLengthByteReader(stripe.stream(type.getId(), Stream.Kind.DATA));
    return () -> {
      Measure member = members[tags.next() & 0xff];
      if (member != null) {
        member.next();
      }
    };
  }

  /** The items of a list or the entries of a map. */
  private final class Items implements Measure {
    private final IntegerReader lengths;
    private final long width;
    private final @Nullable Measure item;
    private long inBatch;
    private long mostInBatch;

    Items(IntegerReader lengths, long width, @Nullable Measure item) {
      this.lengths = lengths;
      this.width = width;
      this.item = item;
    }

    @Override
    public void next() throws IOException {
      long count = length(lengths);
      size.add(count * width);
      inBatch += count;
      for (long i = 0; item != null && i < count; i++) {
        item.next();
      }
    }

    /** The decoders keep scratch arrays, of up to half the width, for the largest batch so far. */
    void endBatch() {
      if (inBatch > mostInBatch) {
        stripe.memory().take((inBatch - mostInBatch) * width / 2);
        mostInBatch = inBatch;
      }
      inBatch = 0;
    }
  }
}
