package io.kelpline.checkpoint;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import io.kelpline.core.store.Fingerprint;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * A {@link FileRecord} without its path, as the journal and the database store it. What neighbours
 * share comes first and the hashes last, which gives the compressor long matches.
 *
 * <p>One database holds values of formats 1 and 2, so each value says what it has: whatever format
 * 1 could not hold is announced by a second byte of flags. Other records are alike in both.
 */
final class RecordFormat {
  /** A status is stored as its place here. */
  private static final List<Status> STATUSES =
      List.of(
          Status.LOADED,
          Status.EMPTY,
          Status.UNCHANGED,
          Status.FAILED,
          Status.SKIPPED,
          Status.SUPERSEDED,
          Status.MISSING,
          Status.HELD);

  /** A cause is stored as its place here. */
  private static final List<Cause> CAUSES =
      List.of(
          Cause.UNREADABLE,
          Cause.EXHAUSTED_RESOURCES,
          Cause.OTHER_FORMAT,
          Cause.LEFT_OUT,
          Cause.CHANGE_IGNORED,
          Cause.UNEXPLAINED,
          Cause.DELETED_UNREAD,
          Cause.OVERWRITTEN_UNREAD,
          Cause.SAME_BYTES,
          Cause.RENAMED_FROM,
          Cause.RENAMED_TO,
          Cause.GREW,
          Cause.REPLACED,
          Cause.ADOPTED,
          Cause.STAND_IN,
          Cause.OVERLAPS,
          Cause.COPY,
          Cause.SETTLED,
          Cause.HELD_AGAIN,
          Cause.EXTENDS,
          Cause.DISPLACED,
          Cause.UNLOADED,
          Cause.ROW_LEFT_OUT);

  // The first byte of flags.
  private static final int STATUS_BITS = 0x07;
  private static final int EXTENDED = 0x07; // In place of a status: the second byte follows.
  private static final int REASON = 0x08;
  private static final int GONE = 0x10;
  private static final int CONTENT = 0x20;
  private static final int RESUMABLE = 0x40;
  private static final int OTHER_ROW_SETS = 0x80;

  // The second byte. With it, a reason has its cause.
  private static final int EXTENDED_STATUS_BITS = 0x0F;
  private static final int FOLDER_DELIVERY = 0x10;
  private static final int LAST_BLOCK_SEED = 0x20;
  private static final int HOLD = 0x40;
  private static final int OPTIONS = 0x80;

  private RecordFormat() {}

  static Encoder write(FileRecord record, Encoder out) {
    int flags = flags(record);
    Times times = record.times();
    long committed = times.committedAt().toEpochMilli();
    long read = times.readAt().toEpochMilli();
    long admitted = times.admittedAt().toEpochMilli();
    long published = times.publishedAt().toEpochMilli();
    int status = STATUSES.indexOf(record.status());
    Long seed = record.content() == null ? null : record.content().lastBlockSeed();
    int extension = seed == null ? 0 : LAST_BLOCK_SEED;
    extension |= record.folderDelivery() == 0 ? 0 : FOLDER_DELIVERY;
    extension |= record.hold() == null ? 0 : HOLD;
    extension |= record.options().isEmpty() ? 0 : OPTIONS;
    if (status >= EXTENDED || record.reason() != null || extension != 0) {
      out.octet(flags | EXTENDED).octet(status | extension);
    } else {
      out.octet(flags | status);
    }
    out.number(record.sequence()).number(record.rescuedRows());
    out.fixed(committed).number(committed - read).number(read - admitted);
    out.number(record.tableVersion()).number(record.rows()).number(record.size());
    out.number(admitted - published).number(published - times.completedAt().toEpochMilli());
    out.fixed(Fingerprint.bits(record.version())).fixed(Fingerprint.bits(record.origin()));
    if (record.reason() != null) {
      out.octet(CAUSES.indexOf(record.reason().cause())).text(record.reason().text());
    }
    if (record.goneAt() != null) {
      out.number(record.goneAt().toEpochMilli() - committed);
    }
    if (record.content() != null) {
      out.fixed(record.content().digest());
      if (seed != null) {
        out.fixed(seed);
      }
      if ((flags & OTHER_ROW_SETS) != 0) {
        writeRowSets(record.content().rowSets(), out);
      }
    }
    if (record.folderDelivery() != 0) {
      out.fixed(record.folderDelivery());
    }
    if (record.hold() != null) {
      writeHold(record.hold(), out);
    }
    if (!record.options().isEmpty()) {
      out.number(record.options().size());
      record.options().forEach((name, value) -> out.text(name).text(value));
    }
    return out;
  }

  static FileRecord read(String path, Decoder in) {
    int flags = in.octet();
    boolean extended = (flags & STATUS_BITS) == EXTENDED;
    int extension = extended ? in.octet() : flags & STATUS_BITS;
    Status status = byCode(STATUSES, extension & EXTENDED_STATUS_BITS, "status");
    long sequence = in.number();
    long rescuedRows = in.number();
    Instant committed = Instant.ofEpochMilli(in.fixed());
    Instant read = before(committed, in.number());
    Instant admitted = before(read, in.number());
    long tableVersion = in.number();
    long rows = in.number();
    long size = in.number();
    Instant published = before(admitted, in.number());
    Times times = new Times(before(published, in.number()), published, admitted, read, committed);
    String version = Fingerprint.of(in.fixed());
    String origin = Fingerprint.of(in.fixed());
    Reason reason = null;
    if ((flags & REASON) != 0) {
      reason =
          extended
              ? new Reason(byCode(CAUSES, in.octet(), "cause"), in.text())
              : Format1Reasons.of(status, in.text());
    }
    Instant goneAt = (flags & GONE) == 0 ? null : before(committed, -in.number());
    Content content = null;
    if ((flags & CONTENT) != 0) {
      long digest = in.fixed();
      Long seed = (extension & LAST_BLOCK_SEED) == 0 ? null : in.fixed();
      List<RowSet> rowSets =
          (flags & OTHER_ROW_SETS) == 0 ? List.of(new RowSet(path, version)) : readRowSets(in);
      content = new Content(digest, seed, (flags & RESUMABLE) != 0, rowSets);
    }
    long folderDelivery = (extension & FOLDER_DELIVERY) == 0 ? 0 : in.fixed();
    Hold hold = (extension & HOLD) == 0 ? null : readHold(in);
    Map<String, String> options =
        (extension & OPTIONS) == 0
            ? Map.of()
            : ImmutableMap.copyOf(in.list(() -> Map.entry(in.text(), in.text())));
    return new FileRecord(
        path,
        sequence,
        version,
        origin,
        size,
        status,
        rows,
        rescuedRows,
        reason,
        times,
        tableVersion,
        content,
        goneAt,
        folderDelivery,
        hold,
        options);
  }

  private static <T> T byCode(List<T> values, int code, String kind) {
    checkArgument(code < values.size(), "unknown %s %s", kind, code);
    return values.get(code);
  }

  private static void writeHold(Hold hold, Encoder out) {
    out.fixed(hold.digest()).number(hold.modifiedAt().toEpochMilli());
    if (hold.copyOf() == null) {
      out.octet(0);
    } else {
      out.octet(1).text(hold.copyOf());
    }
    writeRowSets(hold.comparedWith(), out);
  }

  private static Hold readHold(Decoder in) {
    long digest = in.fixed();
    Instant modifiedAt = Instant.ofEpochMilli(in.number());
    String copyOf = in.octet() == 0 ? null : in.text();
    return new Hold(digest, modifiedAt, copyOf, readRowSets(in));
  }

  private static void writeRowSets(List<RowSet> rowSets, Encoder out) {
    out.number(rowSets.size());
    rowSets.forEach(rows -> out.text(rows.path()).fixed(Fingerprint.bits(rows.version())));
  }

  private static List<RowSet> readRowSets(Decoder in) {
    return in.list(() -> new RowSet(in.text(), Fingerprint.of(in.fixed())));
  }

  // On longs, so that a difference that overflowed when written wraps back.
  private static Instant before(Instant time, long millis) {
    return Instant.ofEpochMilli(time.toEpochMilli() - millis);
  }

  private static int flags(FileRecord record) {
    int flags = record.reason() == null ? 0 : REASON;
    flags |= record.goneAt() == null ? 0 : GONE;
    Content content = record.content();
    if (content != null) {
      boolean own = content.rowSets().equals(List.of(new RowSet(record.path(), record.version())));
      flags |= CONTENT | (content.resumable() ? RESUMABLE : 0) | (own ? 0 : OTHER_ROW_SETS);
    }
    return flags;
  }
}
