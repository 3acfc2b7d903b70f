package io.kelpline.engine.read;

import static java.util.Objects.requireNonNull;

import io.kelpline.formats.Part;
import io.kelpline.tables.DataFile;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;

/** What the parts of one large file came to in one round. They count all together or not at all. */
final class LargeFile {
  private final List<Piece> pieces = new ArrayList<>();
  private final List<ReadTask.Result> results = new ArrayList<>();

  /** Parts are added in the order in which they stand in the file. */
  void add(Piece piece, ReadTask.Result result) {
    pieces.add(piece);
    results.add(result);
  }

  List<Piece> pieces() {
    return pieces;
  }

  List<ReadTask.Result> results() {
    return results;
  }

  List<DataFile> dataFiles() {
    return results.stream()
        .flatMap(result -> Stream.concat(result.appended().stream(), result.replacing().stream()))
        .toList();
  }

  /**
   * The file's progress. Text is cut at line ends on a guess, so a part is believed only if all
   * before it ended on a row; otherwise the file is read again in one piece.
   */
  Progress progress() {
    List<StructType> wanted = wanted();
    if (!wanted.isEmpty()) {
      return new Progress.Drifted(wanted, false);
    }
    long rows = 0;
    long rescued = 0;
    for (int i = 0; ; i++) {
      Progress part = results.get(i).progress().get(0);
      boolean last = i == results.size() - 1;
      if (part instanceof Outcome.Read read && (last || read.resumable())) {
        rows += read.rows();
        rescued += read.rescuedRows();
        if (last) {
          return new Outcome.Read(read.plan(), rows, rescued, read.resumable());
        }
      } else if (results.size() > 1
          && (part instanceof Outcome.Read || part instanceof Outcome.Failed)) {
        Piece first = pieces.get(0);
        var whole = new Part(0, first.load().file().size());
        return new Progress.Surveyed(requireNonNull(first.plan()), List.of(whole));
      } else {
        return part;
      }
    }
  }

  /** From all parts that can be believed: with one a round, the rounds would run out. */
  private List<StructType> wanted() {
    List<StructType> wanted = new ArrayList<>();
    for (ReadTask.Result result : results) {
      Progress part = result.progress().get(0);
      boolean endsOnRow = part instanceof Outcome.Read read && read.resumable();
      if (part instanceof Progress.Drifted drifted) {
        wanted.addAll(drifted.wanted());
        endsOnRow = drifted.resumable();
      }
      if (!endsOnRow) {
        break;
      }
    }
    return wanted;
  }
}
