package io.kelpline.columns;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Rows as bytes and back, for a temporary file. */
public final class PackedRows {
  private static final int INTS_A_LEAF = 4;

  private PackedRows() {}

  public static byte[] pack(ShreddedRows rows) {
    int length = Integer.BYTES;
    for (Leaf leaf : rows.leaves()) {
      length += Integer.BYTES * (INTS_A_LEAF + placesOf(leaf)) + leaf.values().size();
    }
    ByteBuffer out = ByteBuffer.allocate(length).order(ByteOrder.nativeOrder());
    out.putInt(rows.count());
    for (Leaf leaf : rows.leaves()) {
      int places = placesOf(leaf);
      out.putInt(leaf.width()).putInt(leaf.definition());
      out.putInt(places).putInt(leaf.values().size());
      out.asIntBuffer().put(leaf.levels().array(), 0, places);
      out.position(out.position() + Integer.BYTES * places);
      out.put(leaf.values().array(), 0, leaf.values().size());
    }
    return out.array();
  }

  private static int placesOf(Leaf leaf) {
    return leaf.isConstant() ? 1 : leaf.levels().size();
  }

  public static ShreddedRows unpack(byte[] packed) {
    ByteBuffer in = ByteBuffer.wrap(packed).order(ByteOrder.nativeOrder());
    int count = in.getInt();
    List<Leaf> leaves = new ArrayList<>();
    while (in.hasRemaining()) {
      var leaf = new Leaf(in.getInt(), in.getInt());
      int places = in.getInt();
      int bytes = in.getInt();
      int first = leaf.levels().extend(places);
      in.asIntBuffer().get(leaf.levels().array(), first, places);
      int values = in.position() + Integer.BYTES * places;
      leaf.values().add(packed, values, values + bytes);
      in.position(values + bytes);
      if (places < count) {
        leaf.repeat(count);
      }
      leaves.add(leaf);
    }
    return new ShreddedRows(leaves, count);
  }
}
